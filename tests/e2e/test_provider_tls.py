"""A provider behind TLS that offers HTTP/2 as well, as the hosted ones do."""

import socketserver
import subprocess
import threading

import pytest
from support.model import HANG, PATIENCE, Stream, chunk, task
from support.tls import certified


class Secured(socketserver.BaseRequestHandler):
    def handle(self):
        with self.server.tls.wrap_socket(self.request, server_side=True) as secured:
            self.server.protocols.append(secured.selected_alpn_protocol())
            self.server.model.finish_request(secured, self.client_address)


class Front(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def handle_error(self, *_):
        pass  # A client that has hung up.


@pytest.fixture
def front(world, model, tmp_path):
    with Front(("127.0.0.1", 0), Secured) as server:
        server.tls, ca = certified(tmp_path, ["IP:127.0.0.1"])
        server.tls.set_alpn_protocols(["h2", "http/1.1"])
        server.model, server.protocols = model, []
        world.env |= {"SUBAGENTD_BASE_URL": f"https://127.0.0.1:{server.server_address[1]}/v1", "SSL_CERT_FILE": ca}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_long_requests_and_replies_arrive_whole_side_by_side(world, model, front):
    def pieces(prompt):
        return [f"{prompt[:8]} {line}\n" * 500 for line in range(30)]

    def reply(request):
        return Stream([*(chunk(content=each) for each in pieces(request.prompt)), chunk("stop")])

    prompts = [f"child {number:02} " + "x" * 100_000 for number in range(12)]
    model.on("go", [task(prompt) for prompt in prompts], "done")
    model.on("child", reply)

    result = world.run("go")

    assert [child["text"] for child in result["children"]] == ["".join(pieces(prompt)) for prompt in prompts]
    assert sorted(request.prompt for request in model.to("child")) == prompts
    assert set(front.protocols) == {"http/1.1"} and len(front.protocols) < len(model.requests)


def test_the_end_of_a_long_burst_is_shown_at_once_and_a_cancel_reaches_the_provider(world, model, front):
    model.on("go", Stream([chunk(content="x" * 300_000), HANG]))
    client, session = world.start("go")
    assert len(client.wait_for("message.delta")["text"]) == 300_000

    client.call("session/cancel", sessionId=session)

    assert model.requests[0].closed.wait(PATIENCE / 2)


def test_a_folder_of_authorities_is_trusted_only_for_the_client_that_names_it(world, model, front, tmp_path):
    model.on("go", "ok")
    (tmp_path / "key.pem").unlink()
    subprocess.run(["openssl", "rehash", tmp_path], check=True, capture_output=True)
    assert world.cli("run", "go", env={"SSL_CERT_FILE": None, "SSL_CERT_DIR": str(tmp_path)}).stdout == "ok\n"
    assert "set SSL_CERT_FILE" in world.cli("run", "go", env={"SSL_CERT_FILE": None}).stderr
