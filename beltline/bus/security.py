"""TLS and SASL, the same for every Kafka client."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from kafka.cluster import get_ip_port_afi
from kafka.errors import SaslAuthenticationFailedError

from beltline.errors import BeltlineError, InputError
from beltline.schemas.services import KafkaSecurity, secret

HANDSHAKE_S = 5


def security_settings(security: KafkaSecurity | None) -> dict[str, Any]:
    """Under kafka-python's names."""
    if security is None:
        return {}
    transport = "SSL" if security.tls else "PLAINTEXT"
    settings = {"security_protocol": transport, "ssl_context": _context(security)}
    if security.user is None:
        return settings
    if security.mechanism == "PLAIN" and not security.tls:
        raise InputError(
            "services.kafka_security: PLAIN without TLS would send the password in clear text. "
            "Set `tls = true`, or use SCRAM."
        )
    return settings | {
        "security_protocol": f"SASL_{transport}",
        "sasl_mechanism": security.mechanism,
        "sasl_plain_username": security.user,
        "sasl_plain_password": secret("BELTLINE_KAFKA_PASSWORD", "Kafka's user needs a password."),
    }


@contextmanager
def refused_logins() -> Iterator[None]:
    try:
        yield
    except SaslAuthenticationFailedError as error:
        raise InputError(
            f"Kafka refused the login ({error.args[0]}). Check `user` and `mechanism` in "
            "services.kafka_security, and the password in BELTLINE_KAFKA_PASSWORD."
        ) from None


@cache
def check_certificate(security: KafkaSecurity | None, *servers: str) -> None:
    """Name the cause of a failed handshake. The clients would retry, and report a timeout."""
    if security is None or (context := _context(security)) is None:
        return
    failure: BeltlineError | None = None
    for server in servers:
        host, port, _ = get_ip_port_afi(server)
        with suppress(OSError), socket.create_connection((host, port), HANDSHAKE_S) as plain:
            try:
                context.wrap_socket(plain, server_hostname=host).close()
                return
            except ssl.SSLCertVerificationError as error:
                failure = InputError(
                    f"The certificate of Kafka at {server} is not trusted: {error.verify_message}. "
                    "Set services.kafka_security.ca_file to the authority that signed it, and "
                    "name the broker as its certificate does."
                )
            except (ssl.SSLError, ConnectionResetError) as error:
                failure = BeltlineError(
                    f"Kafka at {server} broke off the TLS handshake: {error}. Is that its TLS port?"
                )
    if failure:
        raise failure


def _context(security: KafkaSecurity) -> ssl.SSLContext | None:
    if not security.tls:
        return None
    try:
        context = ssl.create_default_context(cafile=security.ca_file)
        if security.certificate_file:
            context.load_cert_chain(security.certificate_file, security.key_file)
    except OSError as error:
        given = (security.ca_file, security.certificate_file, security.key_file)
        files = " or ".join(str(file) for file in given if file)
        raise InputError(f"services.kafka_security: cannot read {files} as PEM: {error}") from None
    return context
