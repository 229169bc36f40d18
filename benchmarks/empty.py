"""The yardstick for serving: the same server and framework, with nothing to decide."""

from fastapi import FastAPI

app = FastAPI()
REPLY = {"ads": [{"id": "a", "title": "t" * 30, "description": "d" * 80, "url": "u" * 150}] * 3}


@app.get("/health")
async def health() -> dict:
    return {}


@app.post("/v1/decisions")
async def decide(body: dict) -> dict:
    return REPLY
