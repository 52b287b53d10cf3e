"""Kafka as plants run it: behind TLS and SASL, or as a cluster. All of it is on loopback."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import trustme
from cryptography.hazmat.primitives import serialization
from kafka import KafkaAdminClient
from kafka.admin import UserScramCredentialUpsertion

from beltline.infra.kafka import kafka_node
from beltline.infra.service import free_ports
from beltline.schemas.services import LOOPBACK
from tests.services.links import slow_link

USER = "beltline"
SECURED = """
listeners={listeners},CONTROLLER://127.0.0.1:{controller}
advertised.listeners={listeners}
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location={folder}/broker.pem
ssl.truststore.type=PEM
ssl.truststore.location={folder}/ca.pem
listener.name.ssl.ssl.client.auth=required
sasl.enabled.mechanisms=SCRAM-SHA-256,SCRAM-SHA-512,PLAIN
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config={modules}.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config={modules}.scram.ScramLoginModule required;
listener.name.sasl_ssl.plain.sasl.jaas.config={modules}.plain.PlainLoginModule required \
    user_{user}="{password}";
"""
CLUSTERED = """
node.id={node}
controller.quorum.voters={voters}
offsets.topic.replication.factor=3
"""
BROKER_ALONE = """
node.id=2
process.roles=broker
listeners=PLAINTEXT://127.0.0.1:{port}
"""
PATIENT = """
# A heartbeat times out after one interval, which has to outlast the slow link.
broker.heartbeat.interval.ms=10000
broker.session.timeout.ms=60000
"""


@dataclass(frozen=True)
class SecuredKafka:
    addresses: dict[str, str]  # by protocol
    password: str
    folder: Path  # holds ca.pem, client.pem and stranger.pem, an authority that signed nothing


@contextmanager
def secured_kafka(folder):
    authority, password = trustme.CA(), secrets.token_hex(16)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    trustme.CA().cert_pem.write_to_path(folder / "stranger.pem")
    for name in ("broker", "client"):
        issued = authority.issue_cert(LOOPBACK)
        key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
        pkcs8 = key.private_bytes(  # the only form that Java reads
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        (folder / f"{name}.pem").write_bytes(pkcs8 + issued.cert_chain_pems[0].bytes())
    controller, *ports = free_ports(4)
    protocols = zip(["PLAINTEXT", "SSL", "SASL_SSL"], ports, strict=True)
    addresses = {protocol: f"{LOOPBACK}:{port}" for protocol, port in protocols}
    settings = SECURED.format(
        listeners=",".join(f"{protocol}://{address}" for protocol, address in addresses.items()),
        controller=controller,
        folder=folder,
        modules="org.apache.kafka.common.security",
        user=USER,
        password=password,
    )
    with kafka_node(folder / "kafka", ports[0], controller, secrets.token_urlsafe(16), settings):
        with KafkaAdminClient(bootstrap_servers=addresses["PLAINTEXT"]) as admin:
            for mechanism in ("SCRAM-SHA-256", "SCRAM-SHA-512"):
                user = UserScramCredentialUpsertion(USER, mechanism, password)
                assert admin.alter_user_scram_credentials([user]) == {USER: None}
        yield SecuredKafka(addresses, password, folder)


@contextmanager
def kafka_cluster(folder):
    """Three brokers, by node id, as (address, stack). Closing a stack ends that one for good."""
    ports, cluster_id = free_ports(6), secrets.token_urlsafe(16)
    voters = ",".join(f"{node}@{LOOPBACK}:{ports[node + 3]}" for node in range(3))
    with ExitStack() as cluster:

        def start(node):
            stack = cluster.enter_context(ExitStack())
            settings = CLUSTERED.format(node=node, voters=voters)
            broker = kafka_node(folder / str(node), *ports[node::3], cluster_id, settings)
            return stack.enter_context(broker), stack

        with ThreadPoolExecutor(3) as starter:  # none is ready until they have a quorum
            brokers = dict(enumerate(starter.map(start, range(3))))
        yield brokers


@contextmanager
def lagging_cluster(folder, delay_s):
    """Two brokers, of which the second hears everything from the controller `delay_s` late."""
    (first, second, controller), cluster_id = free_ports(3), secrets.token_urlsafe(16)
    alone, slow = BROKER_ALONE.format(port=second) + PATIENT, threading.Event()
    with (
        slow_link(controller, delay_s, slow) as link,
        kafka_node(folder / "prompt", first, controller, cluster_id, PATIENT) as prompt,
        kafka_node(folder / "late", second, link, cluster_id, alone) as late,
    ):
        slow.set()
        yield f"{prompt},{late}"
        slow.clear()
