"""Proxies, private CAs and discovery. Each runs again in a network namespace that has only loopback."""

import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.dialects import BY_API
from support.model import Model
from support.providers import NO_ENVIRONMENT_PROVIDER
from support.tls import certified

INSIDE = "SUBAGENTD_TEST_ONLY_LOOPBACK" in os.environ
inside = pytest.mark.skipif(not INSIDE, reason="run by test_in_a_network_of_its_own")

# SIOCSIFFLAGS with IFF_UP, so that iproute2 is not needed.
RAISE_LOOPBACK = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""


@pytest.mark.skipif(INSIDE, reason="already there")
def test_in_a_network_of_its_own():
    isolated = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system allows no network namespace")
    command = [*isolated, sys.executable, "-c", RAISE_LOOPBACK, "-m", "pytest", "-q", __file__]
    ran = subprocess.run(
        command, env=os.environ | {"SUBAGENTD_TEST_ONLY_LOOPBACK": "1"}, capture_output=True, text=True
    )
    assert ran.returncode == 0 and " 1 skipped" in ran.stdout, ran.stdout + ran.stderr


class Tunnel(BaseHTTPRequestHandler):
    """A proxy that leads every CONNECT to one model server, whatever host it names."""

    def log_message(self, *_):
        pass

    def do_CONNECT(self):
        self.server.hosts.append(self.path)
        self.send_response(200)
        self.end_headers()
        with self.server.tls.wrap_socket(self.connection, server_side=True) as secured:
            self.server.model.finish_request(secured, self.client_address)
        self.close_connection = True


@pytest.fixture
def proxy(model, tmp_path):
    """The proxy, with `ca`, the certificate that it shows for any of the vendors' hosts."""
    hosts = ["models.test", "api.anthropic.com", "api.openai.com"]
    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as server:
        server.tls, server.ca = certified(tmp_path, [f"DNS:{host}" for host in hosts])
        server.handle_error = lambda *_: None  # A client that did not trust it.
        server.model, server.hosts = model, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        model.on("go", "ok")
        yield server
        server.shutdown()


@inside
def test_the_proxy_is_the_clients_and_not_the_daemons(world, model):
    model.on("go", "ok")
    remote = {"SUBAGENTD_BASE_URL": "http://models.test/v1"}
    proxied = remote | {"http_proxy": model.url.removesuffix("/v1")}
    assert world.cli("run", "go", env=proxied).stdout == "ok\n"  # This starts the daemon.
    assert model.requests[0].headers["Host"] == "models.test"
    for direct in (remote, proxied | {"NO_PROXY": "other.test,models.test"}):
        assert "could not be reached" in world.cli("run", "go", env=direct).stderr
    assert len(model.requests) == 1


@inside
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"])
def test_a_private_ca_is_trusted_only_for_the_client_that_names_it(world, proxy, variable):
    env = {"SUBAGENTD_BASE_URL": "https://models.test/v1", "HTTPS_PROXY": proxy.url}
    assert world.cli("run", "go", env=env | {variable: proxy.ca}).stdout == "ok\n"
    assert "set SSL_CERT_FILE" in world.cli("run", "go", env=env).stderr


@inside
def test_certificates_are_not_read_again_for_each_connection(world, proxy):
    env = {"HTTPS_PROXY": proxy.url, "SSL_CERT_FILE": proxy.ca}
    assert world.cli("run", "go", env=env | {"SUBAGENTD_BASE_URL": "https://models.test/v1"}).stdout == "ok\n"
    os.remove(proxy.ca)
    assert world.cli("run", "go", env=env | {"SUBAGENTD_BASE_URL": "https://models.test:444/v1"}).stdout == "ok\n"
    assert len(proxy.hosts) == 2


@inside
def test_a_malformed_proxy_is_named_without_its_password(world):
    env = {"SUBAGENTD_BASE_URL": "https://models.test/v1", "HTTPS_PROXY": "http://me:hunter2@127.0.0.1:port"}
    ran = world.cli("run", "go", env=env)
    assert "proxy" in ran.stderr and "hunter2" not in ran.stderr


@inside
@pytest.mark.parametrize(
    ("variable", "host", "api"),
    [("ANTHROPIC_API_KEY", "api.anthropic.com", "anthropic"), ("OPENAI_API_KEY", "api.openai.com", "openai-responses")],
)
def test_a_key_alone_leads_to_its_vendors_own_api(world, model, proxy, variable, host, api):
    env = NO_ENVIRONMENT_PROVIDER | {variable: "sk-vendor", "HTTPS_PROXY": proxy.url, "SSL_CERT_FILE": proxy.ca}
    assert world.cli("run", "go", env=env).stdout == "ok\n"
    assert (proxy.hosts, model.requests[0].dialect) == ([f"{host}:443"], BY_API[api])


@inside
def test_a_model_that_the_user_names_goes_to_its_maker(world, proxy):
    keys = {"ANTHROPIC_API_KEY": "sk-one", "OPENAI_API_KEY": "sk-two"}
    env = NO_ENVIRONMENT_PROVIDER | keys | {"HTTPS_PROXY": proxy.url, "SSL_CERT_FILE": proxy.ca}
    assert world.cli("run", "--model", "gpt-5.5", "go", env=env).stdout == "ok\n"
    assert "GEMINI_API_KEY, which is not set" in world.cli("run", "--model", "gemini/any", "go", env=env).stderr
    assert proxy.hosts == ["api.openai.com:443"]


@inside
@pytest.mark.parametrize(
    ("variable", "host"),
    [
        ("GEMINI_API_KEY", "generativelanguage.googleapis.com"),
        ("DEEPSEEK_API_KEY", "api.deepseek.com"),
        ("OPENROUTER_API_KEY", "openrouter.ai"),
        ("HUAWEI_MAAS_API_KEY", "api.modelarts-maas.com"),
    ],
)
def test_each_other_key_leads_to_its_vendors_host(world, proxy, variable, host):
    env = NO_ENVIRONMENT_PROVIDER | {variable: "sk-vendor", "HTTPS_PROXY": proxy.url, "SUBAGENTD_MODEL": "m"}
    world.cli("run", "go", env=env)
    assert proxy.hosts == [f"{host}:443"]


@inside
@pytest.mark.parametrize(
    ("port", "host", "api", "id"),
    [
        (8080, None, "openai-chat", "plain"),
        (8000, None, "openai-chat", "plain"),
        (1234, None, "openai-chat", "plain"),
        (11434, None, "ollama", "able"),
        (11500, "0.0.0.0:11500", "ollama", "able"),
    ],
)
def test_a_local_server_is_found(world, port, host, api, id):
    server = Model(port)
    server.ids = ["nomic-embed-text", "plain", "able"]
    server.facts = {"plain": {"capabilities": ["completion"]}, "able": {"capabilities": ["completion", "tools"]}}
    if api == "ollama":
        server.ids.insert(0, "cloud")
        server.facts["cloud"] = {"remote_host": "https://ollama.com:443"}
    server.on("go", "ok")
    ran = world.cli("run", "go", env=NO_ENVIRONMENT_PROVIDER | {"OLLAMA_HOST": host})
    server.stop()
    assert ran.stdout == "ok\n" and f"Using the model {id}, found at http://127.0.0.1:{port}" in ran.stderr
    assert server.requests[0].dialect is BY_API[api]


@inside
def test_something_silent_on_a_usual_port_does_not_hide_a_server(world):
    server = Model(8000)
    server.ids = ["m"]
    server.on("go", "ok")
    with socket.create_server(("127.0.0.1", 8080)):
        assert world.cli("run", "go", env=NO_ENVIRONMENT_PROVIDER).stdout == "ok\n"
    server.stop()
