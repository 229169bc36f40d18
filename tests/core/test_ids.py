from hypothesis import given, strategies as st

from wantads.core.ids import IdIndex, hash_ids


@given(st.lists(st.text(max_size=3)), st.text(max_size=3))
def test_the_id_index_is_a_dict(ids, asked):
    expected, index = {key: row for row, key in enumerate(ids)}, IdIndex.of(hash_ids(ids))
    assert index.row(asked) == expected.get(asked, -1)
    assert index.rows_of(hash_ids([*ids, asked])).tolist() == [
        expected.get(k, -1) for k in [*ids, asked]
    ]
