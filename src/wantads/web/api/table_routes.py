"""Keyed calls that add, change and remove a site's rows. They are checked as an import is."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from wantads.core.errors import NotFoundError
from wantads.python_api.operations import checked_id
from wantads.python_api.site import Site
from wantads.serving.decision_messages import Id
from wantads.sites.imports import Imported
from wantads.sites.row_edits import remove_visits
from wantads.store.site_schema import EVENTS
from wantads.tables.table_schemas import SCHEMAS, Schema
from wantads.web.worker import worker_of

router = APIRouter(tags=["Tables"])
MOST_ROWS = 10_000
Text = Annotated[str, Field(min_length=0)]  # a constraint makes pydantic check that it is Unicode
Scalar = (
    Text
    | bool
    | Annotated[int, Field(gt=-(2**63), lt=2**63)]
    | Annotated[float, Field(allow_inf_nan=False)]
)
Cell = Scalar | list[Text] | None


class Attributes(BaseModel):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[Id, Scalar | None]


class Strict(BaseModel):
    """Ignoring a misspelt "budget" would spend without limit."""

    model_config = ConfigDict(extra="forbid")


def _row_model(schema: Schema) -> Any:
    fields: Any = {
        column.name: (
            Cell,
            Field(default=None, description="Required." if column.required else None),
        )
        for column in schema.columns
    }
    base = Attributes if schema.keeps_attributes else Strict
    return create_model(f"{schema.name[:-1].title()}Row", __base__=base, **fields)


def _listed(body: object) -> object:
    return [body] if isinstance(body, dict) else body


def _completed(site: Site, table: str, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """With the stored value of each field that is required, or that another row gives."""
    names = {name for row in rows for name in row} - {"status"}
    names |= {column.name for column in SCHEMAS[table].columns if column.required}
    for row in rows if table not in EVENTS else ():
        if row.get("id") is not None and names - set(row):
            with suppress(NotFoundError):
                stored = site.get(table, checked_id(row["id"]))
                row.update({name: stored.get(name) for name in names - set(row)})
    return rows


def _add_routes(table: str, row: Any) -> None:
    rows = Annotated[list[row], BeforeValidator(_listed), Body(min_length=1, max_length=MOST_ROWS)]
    one = f"/v1/{table}/{{id:path}}"

    @router.post(
        f"/v1/{table}", name=f"add_{table}", description="Add or update one row or a list."
    )
    def add(body: rows, request: Request) -> Imported:
        site, listed = worker_of(request).site, list[Any](body)
        given = [each.model_dump(exclude_unset=True) for each in listed]
        return site.import_(table, _completed(site, table, given), read_for=0)

    if table in EVENTS:
        return

    @router.get(one, name=f"get_{table}", description="One row.")
    def get(id: Id, request: Request) -> dict[str, Any]:
        return worker_of(request).site.get(table, id)

    @router.patch(one, name=f"change_{table}", description="Change the fields that are given.")
    def change(id: Id, body: row, request: Request) -> dict[str, Any]:
        return worker_of(request).site.change(table, id, body.model_dump(exclude_unset=True))

    if table != "members":

        @router.delete(one, name=f"remove_{table}", description="Retire it.", status_code=204)
        def remove(id: Id, request: Request) -> None:
            worker_of(request).site.remove(table, id)


for _schema in SCHEMAS.values():
    _add_routes(_schema.name, _row_model(_schema))


@router.delete("/v1/visits")
def forget_visits(user: Id, visited: Id, request: Request) -> dict[str, int]:
    """Remove every visit of one member to another, as when a friendship ends."""
    return {"removed": remove_visits(worker_of(request).site.storage, user, visited)}
