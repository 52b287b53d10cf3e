from tests.scale import runs

SECONDS = 4


def test_four_workers_that_lose_a_broker_store_the_rows_that_one_worker_does(
    tmp_path, kafka, postgresql_server
):
    expected = runs.undisturbed(tmp_path / "one", kafka, postgresql_server, SECONDS, workers=1)
    assert len(expected["objects"]) == len(runs.LINES) * SECONDS * 104
    assert runs.losing_a_broker(tmp_path, postgresql_server, SECONDS, "coordinator") == expected
