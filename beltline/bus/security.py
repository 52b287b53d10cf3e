"""TLS and SASL, the same for every Kafka client."""

import asyncio
import ssl
from functools import cache
from typing import Any

from kafka.cluster import get_ip_port_afi

from beltline.errors import BeltlineError, InputError
from beltline.schemas.services import KafkaSecurity, secret

HANDSHAKE_MS = 5000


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


@cache
def check_access(security: KafkaSecurity | None, *servers: str) -> None:
    """Log in once with aiokafka, which names a cause. kafka-python would retry, and time out."""
    if security is None:
        return None
    from aiokafka import errors  # type: ignore[import-untyped]

    for server in servers:
        try:
            return asyncio.run(_log_in(server, security_settings(security)))
        except ssl.SSLCertVerificationError as error:
            raise InputError(
                f"The certificate of Kafka at {server} is not trusted: {error.verify_message} "
                "(services.kafka_security). Set `ca_file` to the authority that signed it, and "
                "name the broker as its certificate does."
            ) from None
        except (errors.SaslAuthenticationFailed, errors.UnsupportedSaslMechanismError) as error:
            raise InputError(
                f"Kafka at {server} refused the login of {security.user!r} with "
                f"{security.mechanism} ({type(error).__name__}). Check services.kafka_security, "
                "and the password in BELTLINE_KAFKA_PASSWORD."
            ) from None
        except (OSError, errors.KafkaError) as error:
            failure = error
    raise BeltlineError(
        f"Kafka at {', '.join(servers)} does not let us in: {failure!r}. Check that it runs, and "
        "that this port takes the TLS and login of services.kafka_security."
    )


async def _log_in(server: str, settings: dict[str, Any]) -> None:
    from aiokafka.conn import create_conn  # type: ignore[import-untyped]

    host, port, _ = get_ip_port_afi(server)
    connection = await create_conn(host, port, request_timeout_ms=HANDSHAKE_MS, **settings)
    connection.close()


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
