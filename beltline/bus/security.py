"""TLS and SASL, the same for every Kafka client."""

import ssl
from typing import Any

from beltline.errors import InputError
from beltline.schemas.services import KafkaSecurity, secret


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


def _context(security: KafkaSecurity) -> ssl.SSLContext | None:
    if not security.tls:
        return None
    try:
        context = ssl.create_default_context(cafile=security.ca_file)
        if security.certificate_file:
            context.load_cert_chain(security.certificate_file, security.key_file)
    except OSError as error:
        raise InputError(f"services.kafka_security: a PEM file cannot be read: {error}") from None
    return context
