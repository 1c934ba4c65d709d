#include <doctest/doctest.h>

#include "platform/address.hpp"
#include "tools/html_text.hpp"
#include "tools/web_charset.hpp"

// Nothing here touches the network: addresses and URLs are only read.

using namespace subagentd;
using namespace std::string_view_literals;

namespace {

std::string authority(std::string_view url) { return Url::parse(url).map(&Url::authority).value_or("refused"); }

Url page() { return Url::parse("https://example.org/docs/page?v=1").value(); }

std::string text_of(std::string_view html) { return tools::html_to_text(html, page(), {}).text; }

std::string repeated(std::string_view part, std::size_t count) {
  std::string text;
  while (count-- > 0) text += part;
  return text;
}

}  // namespace

TEST_CASE("special addresses are told from public ones") {
  for (const std::string_view host : {"0.0.0.0",
                                      "10.255.0.1",
                                      "100.64.0.0",
                                      "100.127.255.255",
                                      "127.9.9.9",
                                      "169.254.1.1",
                                      "172.16.0.0",
                                      "172.31.255.255",
                                      "192.0.0.8",
                                      "192.168.1.1",
                                      "198.19.0.1",
                                      "224.0.0.1",
                                      "255.255.255.255",
                                      "::",
                                      "[::1]",
                                      "fe80::1",
                                      "fc00::1",
                                      "fd12::1",
                                      "fec0::1",
                                      "ff02::1",
                                      "::ffff:10.0.0.1",
                                      "::ffff:7f00:1",
                                      "::127.0.0.1",
                                      "64:ff9b::10.0.0.1",
                                      "64:ff9b:1::1",
                                      "2002:7f00:1::",
                                      "2001::1",
                                      "2001:db8::1",
                                      "2130706433",
                                      "0x7f.1",
                                      "0177.0.0.1",
                                      "127.1",
                                      "0"}) {
    CAPTURE(host);
    CHECK_FALSE(Address::parse(host).value().is_public);
  }
  for (const std::string_view host :
       {"1.1.1.1", "9.255.255.255", "100.128.0.0", "172.15.255.255", "172.32.0.0", "223.255.255.255", "2606:4700::1",
        "2001:4860::1", "::ffff:1.1.1.1", "64:ff9b::1.1.1.1"}) {
    CAPTURE(host);
    CHECK(Address::parse(host).value().is_public);
  }
  CHECK_FALSE(Address::parse("example.org"));
}

TEST_CASE("every spelling of a host is judged as one") {
  for (const std::string_view url :
       {"HTTP://Example.ORG", "http://example.org.:80/", "https://example.org:0443/a", "http://%65xample.org/",
        "http://example.org#@other.example", "http://example.org?@other.example"}) {
    CAPTURE(url);
    CHECK(authority(url) == "example.org");
  }
  for (const std::string_view url :
       {"http://2130706433:8/", "http://0x7f.1:8/", "http://127.0.0.1.:8/", "http://[::ffff:7f00:1]:8/"}) {
    CAPTURE(url);
    CHECK(authority(url) == "127.0.0.1:8");
  }
  CHECK(authority("http://[0:0::1]/") == "[::1]");
  CHECK(authority("https://Bücher.example/") == "xn--bcher-kva.example");
}

TEST_CASE("a URL that is not plain http or https is refused") {
  for (const auto url :
       {""sv, "example.org"sv, "file:///a"sv, "ftp://example.org/"sv, "http://user:word@example.org/"sv,
        "http://example.org\\@other.example/"sv, "http://example.org/a\r\nb"sv, "http://a\0b/"sv,
        "http://[fe80::1%25lo]/"sv, "http://example.org:99999/"sv, "http://a*b/"sv, "http://example.org../"sv}) {
    CAPTURE(url);
    CHECK(authority(url) == "refused");
  }
}

TEST_CASE("a reference is followed from its page") {
  const auto followed = [](std::string_view reference) {
    return page().follow(reference).map(&Url::text).value_or("refused");
  };
  CHECK(followed("../a b/中#part") == "https://example.org/a%20b/%E4%B8%AD");
  CHECK(followed("?v=2") == "https://example.org/docs/page?v=2");
  CHECK(followed("//other.example/x") == "https://other.example/x");
  CHECK(followed("") == page().text);
  CHECK(followed("javascript:go()") == "refused");
  CHECK(followed("mailto:a@example.org") == "refused");
}

TEST_CASE("HTML becomes what a reader would see") {
  CHECK(text_of("<title>T</title><h2>A  <b>b</b></h2><p>c\n d<br>e &amp; &#x4E2D;<p>f") ==
        "T\n\n## A b\n\nc d\ne & 中\n\nf");
  CHECK(text_of("<ul><li>a<ol><li>b<li><p>c</ol><li></ul>d") == "- a\n  1. b\n  2. c\n\nd");
  CHECK(text_of("<pre><div><div>a</div></div><div>b\n</div><div>c</div></pre>") == "```\na\nb\nc\n```");
  CHECK(text_of("<pre>\n  a &lt; <i>b</i>\n\n</pre>use <code>x</code>") == "```\n  a < b\n\n```\n\nuse `x`");
  CHECK(text_of("<table><tr><th>a<th>b<th>c<tr><td><p>1<td><td>3</table>") == "a | b | c\n1 |  | 3");
  CHECK(text_of("<b>a</b> <i>b</i><img alt=c><img src=d>") == "a b(image: c)");
  CHECK(text_of("a<script>if (1 < 2) x('</div>')</script><style>p{}</style><!-- b --><svg>c<g>d</g></svg>e") == "ae");
  CHECK(text_of("<meta charset=gbk><p>中</p></body></html>after") == "中\n\nafter");
  CHECK(text_of("").empty());
}

TEST_CASE("links are kept, and lead somewhere") {
  CHECK(text_of("see <a href=../x> the <b>x</b> </a>now") == "see [the x](https://example.org/x) now");
  CHECK(text_of("<base href=/b/><a href=x>x</a>") == "[x](https://example.org/b/x)");
  CHECK(text_of("<a href=#top>a</a> <a href=javascript:go()>b</a><a href=/empty></a>") == "a b");
}

TEST_CASE("a page's text is whole across the parser's buffers, and bounded") {
  CHECK(text_of(repeated("<p title='标题'>中文 &amp; é</p><!-- 注 -->", 20'000)) + "\n\n" ==
        repeated("中文 & é\n\n", 20'000));
  CHECK(text_of(repeated("<div>", 100'000) + "deep") == "deep");
  const auto swollen = tools::html_to_text(
      "<base href=/" + std::string(8000, 'a') + "/>" + repeated("<a href=x>x</a>", 100'000), page(), {});
  CHECK_FALSE(swollen.is_whole);
  CHECK(swollen.text.size() < tools::max_html_text_bytes + 20'000);
}

TEST_CASE("a body is read in the charset that it names") {
  using tools::body_as_utf8;
  CHECK(body_as_utf8("\xD6\xD0", "text/plain; Charset=\"GB2312\"") == "中");
  CHECK(body_as_utf8("<meta charset='shift_jis'>\x95\x5C", "text/html").ends_with("表"));
  CHECK(body_as_utf8("<meta charset=gbk>中", "text/html; charset=utf-8").ends_with("中"));
  CHECK(body_as_utf8("\uFEFF中", "text/html; charset=gbk") == "中");
  CHECK(body_as_utf8("\xFE\xFF\x4E\x2D", "") == "中");
  CHECK(body_as_utf8("\x93hi\x94", "text/plain; charset=nonesuch") == "“hi”");
  CHECK(body_as_utf8("中\xE6\x96", "text/plain") == "中\uFFFD\uFFFD");
}
