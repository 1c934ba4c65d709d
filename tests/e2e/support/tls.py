"""A certificate for a server of the tests."""

import ssl
import subprocess


def certified(folder, names):
    """A server's context, and the file of its certificate, which is its own authority."""
    key, certificate = folder / "key.pem", folder / "ca.pem"
    make = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    about = ["-subj", "/CN=test", "-addext", "subjectAltName=" + ",".join(names)]
    subprocess.run([*make, *about, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context, str(certificate)
