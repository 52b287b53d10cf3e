"""Find Java and Maven, or install them. Those on PATH come first, for the site's settings."""

import base64
import hashlib
import os
import re
import shutil
import ssl
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from beltline.errors import BeltlineError
from beltline.infra.programs import cache_folder, from_conda_forge
from beltline.infra.service import run_step

OLDEST_VERSION = 17
INSTALLED = {"openjdk": 21, "maven": 3}
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


def find_java() -> Path:
    return _java_on_path() or from_conda_forge(INSTALLED, cache_folder()) / "java"


def fetch_jars(pom: str, folder: Path) -> None:
    """Put the jars that a Maven project needs at run time into `folder`."""
    environment = dict(os.environ)
    if not _java_on_path():
        java = find_java().resolve()
        environment["JAVA_HOME"] = str(java.parents[1])
        _trust_system_authorities(java.with_name("keytool"))
    maven = shutil.which("mvn") or from_conda_forge(INSTALLED, cache_folder()) / "mvn"
    with TemporaryDirectory(dir=folder) as project:
        Path(project, "pom.xml").write_text(pom)
        options = ["--batch-mode", "--quiet", "--strict-checksums", "-DincludeScope=runtime"]
        options += ["-DoutputDirectory=..", "-Dmaven.repo.local=repository"]  # needs no home
        run_step(
            "fetch jars with Maven", [maven, *options, COPY_JARS], cwd=project, env=environment
        )


def _java_on_path() -> Path | None:
    if found := shutil.which("java"):
        with suppress(BeltlineError):
            version = re.search(r'version "(\d+)', run_step("run Java", [found, "-version"]))
            if version and int(version[1]) >= OLDEST_VERSION:
                return Path(found).absolute()
    return None


def _trust_system_authorities(keytool: Path) -> None:
    """Our own Java lacks the certificate authorities that a site adds, such as its proxy's."""
    store = ["-cacerts", "-storepass", "changeit"]  # the published password of every JDK's list
    known = "".join(run_step("list Java's authorities", [keytool, "-list", "-rfc", *store]).split())
    with TemporaryDirectory() as scratch:
        for authority in ssl.create_default_context().get_ca_certs(binary_form=True):
            if base64.b64encode(authority).decode() not in known:
                file = Path(scratch, hashlib.sha256(authority).hexdigest())
                file.write_bytes(authority)
                add = ["-importcert", "-noprompt", "-alias", file.name, "-file", str(file)]
                run_step("add an authority to Java's", [keytool, *add, *store])
