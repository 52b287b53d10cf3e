import pytest
from kafka.admin import ConfigResource, ConfigResourceType

from beltline.bus.progress import lag
from beltline.bus.topics import Bus, create_topics
from beltline.errors import BeltlineError
from beltline.schemas.services import Services
from tests.services.brokers import lagging_cluster
from tests.services.processes import eventually


def retention_bytes(bus):
    strips = ConfigResource(ConfigResourceType.TOPIC, bus.strips)
    configs = bus.ask(lambda admin: admin.describe_configs([strips]))["topic"][bus.strips]
    return configs.get("retention.bytes", {}).get("value")


def test_new_topics_are_limited_and_watched_though_a_broker_hears_of_them_late(tmp_path):
    with lagging_cluster(tmp_path, delay_s=0.4) as kafka:
        services = [Services(kafka=kafka, topic_prefix=f"plant{number}") for number in range(8)]
        for bus in map(Bus.of, services):  # each request goes to a broker by chance
            create_topics(bus)
            assert lag(bus) == {"strips": 0, "spectra": 0, "results": 0}
        assert eventually(lambda: retention_bytes(bus)) == str(20 * 10**9 // 8)


def test_the_lag_of_a_missing_topic_is_an_error_that_names_it(kafka):
    with pytest.raises(BeltlineError, match=r"UnknownTopic.*absent\.strips"):
        lag(Bus.of(Services(kafka=kafka, topic_prefix="absent")), patience_s=10)
