"""Every URL here is of a loopback server that the test itself runs."""

import contextlib
import gzip
import json
import os
import re
import select
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from support.model import PATIENCE, call

BRAVE_KEY = "BSA-test-0123456789"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.site.requests.append(self)
        status, headers, body = self.server.site.pages[urlsplit(self.path).path]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        with contextlib.suppress(OSError):
            body(self) if callable(body) else self.wfile.write(body if isinstance(body, bytes) else body.encode())


class Server6(ThreadingHTTPServer):
    address_family = socket.AF_INET6


class Site:
    """Holds its port on both loopback addresses, since `localhost` may mean either."""

    def __init__(self):
        self.pages = {}
        self.requests = []
        self.servers = [ThreadingHTTPServer(("127.0.0.1", 0), Handler)]
        self.port = self.servers[0].server_port
        self.host = f"127.0.0.1:{self.port}"
        with contextlib.suppress(OSError):
            self.servers.append(Server6(("::1", self.port), Handler))
        for server in self.servers:
            server.site = self
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def page(self, path, body="", status=200, content_type="text/html", **headers):
        self.pages[path] = (status, {"Content-Type": content_type, **headers}, body)
        return f"http://{self.host}{path}"

    def redirect(self, path, to):
        return self.page(path, status=302, Location=to)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in self.servers:
            server.shutdown()
            server.server_close()


@pytest.fixture
def site():
    with Site() as made:
        yield made


@pytest.fixture
def other():
    with Site() as made:
        yield made


def browse(world, *steps, allow=lambda approval: True):
    """What the model is told, and the approvals that were asked for, each answered as `allow` says."""
    world.model.on("browse", *steps, *([] if callable(steps[-1]) else ["done"]))
    client, _ = world.start("browse")
    answered = 0
    while not client.seen("turn.finished"):
        for approval in client.seen("approval.requested")[answered:]:
            answered += 1
            decision = "allow" if allow(approval) else "deny"
            client.send("approval/respond", approvalId=approval["approvalId"], decision=decision)
        client.receive()
    world.events = client.events
    return world.model.requests[-1].results, client.seen("approval.requested")


def fetch(world, *urls, **options):
    return browse(world, [call("webfetch", url=url) for url in urls], **options)[0]


def test_a_page_comes_as_text_with_its_links(world, site):
    html = "<title>Guide</title><script>hidden()</script><h1>Start</h1><p>See <a href=next>the 中文 part</a>."
    assert fetch(
        world,
        site.page("/docs/", html),
        site.page("/gbk", gzip.compress("<meta charset=gbk>中文".encode("gbk")), Content_Encoding="gzip"),
        site.page("/json", '{"a": "<b>"}', content_type="application/json"),
        site.page("/app", "<script>render()</script>"),
    ) == [
        f"Guide\n\n# Start\n\nSee [the 中文 part](http://{site.host}/docs/next).",
        "中文",
        '{"a": "<b>"}',
        "[The page has no text. It may need JavaScript, which is not run.]",
    ]


def test_what_cannot_be_shown_says_why(world, site):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        missing, binary, loop, refused, broken = fetch(
            world,
            site.page("/missing", "<p>No such page", status=404),
            site.page("/zip", b"PK\3\4\0\0", content_type="application/zip"),
            site.redirect("/loop", "/loop"),
            f"http://127.0.0.1:{closed.getsockname()[1]}/",
            site.page("/broken", "the start", Content_Length="100"),
        )
    assert "status 404.\nNo such page" in missing
    assert "binary (application/zip)" in binary
    assert "more than 10 times" in loop and sum(request.path == "/loop" for request in site.requests) == 11
    assert refused.startswith("Error: Cannot fetch from 127.0.0.1:")
    assert broken.startswith("the start\n[The rest of the page cannot be fetched: ")


def test_a_bad_url_is_refused_before_anyone_is_asked(world, site):
    file = world.write("file", "mine")
    urls = [f"file://{file}", f"ftp://{site.host}/", f"http://me:word@{site.host}/", site.host]
    results, asked = browse(world, [call("webfetch", url=url) for url in urls])
    assert all(result.startswith("Error: ") and "The URL" in result for result in results)
    assert not asked and not site.requests


def test_following_the_offsets_gives_the_whole_page(world, site):
    text = "".join(f"line {number}\n" for number in range(6000)) + "长" * 30_000
    url = site.page("/long", text, content_type="text/plain")

    def fetch_on(request):
        hint = re.search(r"offset (\d+)\.]$", request.results[-1])
        return call("webfetch", url=url, offset=int(hint[1])) if hint else "done"

    parts, _ = browse(world, call("webfetch", url=url), fetch_on)
    assert all(len(part.encode()) < 33_000 for part in parts)
    assert "".join(re.sub(r"((?<=长)\n)?\[The text has .*]$", "", part) for part in parts) == text


def test_a_body_is_bounded_however_it_is_packed_or_sent(world, site):
    def endless(request):
        while True:
            request.wfile.write(b"x" * 65536)

    bomb = gzip.compress(b"x" * (64 << 20), 1)
    urls = [
        site.page("/bomb", bomb, content_type="text/plain", Content_Encoding="gzip"),
        site.page("/endless", endless, content_type="text/plain"),
    ]
    results, _ = browse(world, [call("webfetch", url=url, offset=(5 << 20) - 3) for url in urls])
    assert results == ["xxx\n[The rest of the page cannot be fetched: it is over 5 MiB.]"] * 2


@pytest.mark.parametrize("spelling", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_a_private_address_needs_its_own_approval_even_where_the_web_is_allowed(world, site, spelling):
    if spelling == "localhost" and not os.path.exists("/etc/hosts"):
        pytest.skip("a bare tree has no name for itself")
    world.settings("permission: {webfetch: allow}")
    site.page("/", "inside")
    step = call("webfetch", url=f"http://{spelling}:{site.port}/")

    [denied], [approval] = browse(world, step, allow=lambda _: False)
    assert denied.startswith("Denied") and "127.0.0.1" in approval["reason"] and not site.requests
    assert browse(world, step)[0] == ["inside"]


def test_a_redirect_to_another_host_or_port_is_judged_anew(world, site, other):
    world.settings("permission: {webfetch: allow}")
    target = other.page("/there", "arrived")
    site.redirect("/away", target)
    step = call("webfetch", url=site.redirect("/near", "/away"))

    [denied], asked = browse(world, step, allow=lambda approval: other.host not in json.dumps(approval))
    assert denied.startswith("Denied") and len(asked) == 2 and not other.requests
    assert browse(world, step)[0] == [f"[Redirected to {target}]\narrived"]


def test_a_denied_host_is_reached_neither_by_another_spelling_nor_by_a_redirect(world, site, other):
    world.settings(f'permission: {{webfetch: {{"*": allow, "{other.host}": deny}}}}')
    target = other.page("/", "closed")
    results = fetch(world, target, f"HTTP://0x7F.1:{other.port}/", site.redirect("/", target))
    assert all(result.startswith("Denied") for result in results) and not other.requests


def test_a_redirect_leads_only_to_the_web(world, site, other):
    file = world.write("file", "mine")
    results = fetch(world, site.redirect("/a", f"file://{file}"), site.redirect("/b", f"http://me:word@{other.host}/"))
    assert all("redirect was not followed" in result for result in results) and not other.requests


def test_no_credentials_are_sent(world, site):
    world.write(world.home / ".netrc", "default login me password word\n")
    site.page("/second", "ok")
    fetch(world, site.page("/first", status=302, Location="/second", Set_Cookie="a=b"))
    assert len(site.requests) == 2
    assert all(set(each.headers) == {"Host", "User-Agent", "Accept", "Accept-Encoding"} for each in site.requests)


def test_cancelling_ends_a_fetch_that_hangs(world, model, site):
    reached, closed = threading.Event(), threading.Event()

    def hang(request):
        reached.set()
        if select.select([request.connection], [], [], PATIENCE)[0]:
            closed.set()

    world.settings("permission: {webfetch: allow}")
    model.on("hang", call("webfetch", url=site.page("/", hang)))
    client, session = world.start("hang")
    client.call("approval/respond", approvalId=client.wait_for("approval.requested")["approvalId"], decision="allow")
    assert reached.wait(PATIENCE)
    client.call("session/cancel", sessionId=session)
    assert client.wait_for("tool.finished")["status"] == "cancelled" and closed.wait(PATIENCE)


def set_up_search(world, site, engine):
    world.settings(f'websearch: {{engine: {engine}, base_url: "http://{site.host}"}}')
    world.env["BRAVE_API_KEY"] = BRAVE_KEY


def search(world, query="anything"):
    return browse(world, call("websearch", query=query))[0][0]


@pytest.mark.parametrize("settings", ["", "websearch: {engine: brave}"])
def test_search_is_not_offered_until_it_is_set_up(world, model, settings):
    world.settings(settings)
    model.on("hello", "hi")
    world.run("hello")
    assert "webfetch" in model.requests[-1].tools and "websearch" not in model.requests[-1].tools


def test_searxng(world, site):
    set_up_search(world, site, "searxng")
    results = [{"url": f"https://example.org/{n}", "title": f"vector<T> {n}", "content": "a\nb"} for n in range(30)]
    site.page("/search", json.dumps({"results": [{"title": None}, *results]}))
    found = search(world, "c++ & 中文")
    assert found.startswith("1. vector<T> 0\nhttps://example.org/0\na b\n\n2. ") and found.count("https:") == 10
    assert parse_qs(urlsplit(site.requests[0].path).query) == {"q": ["c++ & 中文"], "format": ["json"]}

    site.page("/search", status=403)
    assert "search.formats" in search(world)
    site.page("/search", status=429)
    assert "server.limiter" in search(world)
    site.page("/search", "<html>")
    assert "not a list of results" in search(world)


def test_brave_gets_the_key_and_no_one_else_does(world, site, other):
    set_up_search(world, site, "brave")
    path = "/res/v1/web/search"
    result = {"url": "https://example.org/", "title": "A &amp; B", "description": f"<strong>So</strong> {BRAVE_KEY}"}
    site.page(path, json.dumps({"web": {"results": [result]}}))
    assert search(world) == "1. A & B\nhttps://example.org/\nSo [key]\n"
    assert site.requests[0].headers["X-Subscription-Token"] == BRAVE_KEY

    site.page(path, '{"type": "search"}')
    assert search(world) == "[No results.]"
    site.page(path, f"bad token {BRAVE_KEY}", status=401)
    assert "BRAVE_API_KEY" in search(world) and BRAVE_KEY not in json.dumps(world.events)
    site.redirect(path, other.page("/"))
    assert "status 302" in search(world) and not other.requests


def test_a_search_waits_for_approval(world, site):
    set_up_search(world, site, "searxng")
    [denied], [approval] = browse(world, call("websearch", query="private words"), allow=lambda _: False)
    assert denied.startswith("Denied") and "private words" in approval["title"] and not site.requests
