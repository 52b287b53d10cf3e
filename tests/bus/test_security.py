"""Every client, on a real broker that asks for TLS and a login."""

import logging
import subprocess
import sys

import psutil
import pytest

from beltline.bus.progress import lag
from beltline.bus.publisher import Publisher
from beltline.bus.replay import replay_dead_letters
from beltline.bus.security import check_access
from beltline.bus.topics import Bus
from beltline.consumers import sink
from beltline.errors import BeltlineError, InputError
from beltline.infra.supervisor import tethered
from beltline.schemas.plant import read_plant
from beltline.store.database import connect
from beltline.store.plant import prepare
from beltline.streams import worker
from tests import belts
from tests.plants import count, in_thread, write_plant
from tests.services.brokers import USER, secured_kafka
from tests.services.processes import eventually

TRUST = 'ca_file = "{folder}/ca.pem"\n'
LOGIN = TRUST + f'user = "{USER}"\n'


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with secured_kafka(tmp_path_factory.mktemp("secured")) as broker:
        yield broker


@pytest.fixture
def secured(broker, tmp_path, database, monkeypatch):
    """Writes a plant file whose Kafka is one listener of the broker."""
    monkeypatch.setenv("BELTLINE_KAFKA_PASSWORD", broker.password)
    check_access.cache_clear()

    def write(protocol, settings):
        table = "[services.kafka_security]\n" + settings.format(folder=broker.folder)
        path = write_plant(tmp_path, table, kafka=broker.addresses[protocol], database=database)
        with connect(database) as connection:
            prepare(connection, read_plant(path))
        return path

    return write


@pytest.mark.parametrize(
    ("protocol", "settings"),
    [
        ("SASL_SSL", LOGIN),
        ("SASL_SSL", LOGIN + 'mechanism = "SCRAM-SHA-256"'),
        ("SASL_SSL", LOGIN + 'mechanism = "PLAIN"'),
        ("SSL", TRUST + 'certificate_file = "{folder}/client.pem"'),
    ],
    ids=["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN", "client certificate"],
)
def test_every_client_gets_through(secured, broker, caplog, protocol, settings):
    caplog.set_level(logging.INFO)
    plant = read_plant(secured(protocol, settings))
    bus = Bus.of(plant.services)
    with in_thread(sink, plant), in_thread(worker, plant):
        with Publisher(bus) as publisher:
            publisher.send(bus.strips, bytes(2**23))  # many TLS records, there and back
            for strip in belts.cut(belts.record(belts.scatter(240))):
                publisher.publish(strip)
        eventually(lambda: (count(plant, "objects"), count(plant, "dead_letters")) == (40, 1))
        eventually(lambda: not any(lag(bus).values()))
    assert replay_dead_letters(bus) == 1
    assert broker.password not in caplog.text


def test_no_password_shows_in_a_role_s_log_or_command_line(secured, broker, tmp_path):
    path, log = secured("SASL_SSL", LOGIN), tmp_path / "log"
    bus = Bus.of(read_plant(path).services)
    with Publisher(bus) as publisher:
        publisher.send(bus.strips, b"junk")
    argv = [sys.executable, "-m", "beltline", "run", "worker", path]
    with log.open("w") as output, tethered(argv, stdout=output, stderr=subprocess.STDOUT):
        eventually(lambda: "dead letters" in log.read_text())
        family = [each.as_dict(["cmdline"]) for each in psutil.Process().children(recursive=True)]
    assert str(path) in str(family)
    assert broker.password not in str(family) + log.read_text()


def test_a_wrong_or_missing_password_is_named_and_not_shown(secured, monkeypatch, caplog):
    bus = Bus.of(read_plant(secured("SASL_SSL", LOGIN)).services)
    monkeypatch.setenv("BELTLINE_KAFKA_PASSWORD", "not-this-one")
    with pytest.raises(InputError, match=r"refused the login.*BELTLINE_KAFKA_PASSWORD") as raised:
        Publisher(bus)
    assert "not-this-one" not in caplog.text + str(raised.value)
    monkeypatch.delenv("BELTLINE_KAFKA_PASSWORD")
    with pytest.raises(InputError, match="needs a password"):
        Publisher(bus)


@pytest.mark.parametrize(
    ("protocol", "settings", "cause"),
    [
        ("SASL_SSL", LOGIN.replace("ca.pem", "stranger.pem"), "is not trusted.*ca_file"),
        ("SASL_SSL", f'user = "{USER}"', "is not trusted"),
        ("SASL_SSL", LOGIN.replace("ca.pem", "absent.pem"), "absent.pem"),
        ("SASL_SSL", LOGIN + 'tls = false\nmechanism = "PLAIN"', "clear text"),
        ("PLAINTEXT", LOGIN, "this port takes the TLS"),
    ],
    ids=["another authority", "the system's authorities", "no file", "PLAIN", "a plain port"],
)
def test_wrong_settings_are_named(secured, protocol, settings, cause):
    with pytest.raises(BeltlineError, match=cause):
        Publisher(Bus.of(read_plant(secured(protocol, settings)).services))


def test_a_certificate_for_another_name_is_refused(secured):
    path = secured("SASL_SSL", LOGIN)
    path.write_text(path.read_text().replace('kafka = "127.0.0.1', 'kafka = "localhost'))
    with pytest.raises(InputError, match="not valid for 'localhost'"):
        Publisher(Bus.of(read_plant(path).services))
