from tests.faults import suite

SHORT_FORM = [
    "kill producer",
    "add worker",
    "kill database",
    "refuse results",
    "swap model",
    "replay results",
    "inject corrupt",
    "kill worker",
    "kill broker",
]


def test_faults_lose_nothing_and_count_nothing_twice(tmp_path):
    assert len(suite.run(tmp_path, 0, SHORT_FORM)) == len(SHORT_FORM)
