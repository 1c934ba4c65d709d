#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

#include "protocol/deferred.hpp"

namespace subagentd {

SUBAGENTD_DEFER(libcurl, curl_easy_cleanup);
SUBAGENTD_DEFER(libcurl, curl_easy_escape);
SUBAGENTD_DEFER(libcurl, curl_easy_getinfo);
SUBAGENTD_DEFER(libcurl, curl_easy_header);
SUBAGENTD_DEFER(libcurl, curl_easy_init);
SUBAGENTD_DEFER(libcurl, curl_easy_setopt);
SUBAGENTD_DEFER(libcurl, curl_easy_strerror);
SUBAGENTD_DEFER(libcurl, curl_free);
SUBAGENTD_DEFER(libcurl, curl_global_init);
SUBAGENTD_DEFER(libcurl, curl_multi_add_handle);
SUBAGENTD_DEFER(libcurl, curl_multi_cleanup);
SUBAGENTD_DEFER(libcurl, curl_multi_info_read);
SUBAGENTD_DEFER(libcurl, curl_multi_init);
SUBAGENTD_DEFER(libcurl, curl_multi_remove_handle);
SUBAGENTD_DEFER(libcurl, curl_multi_setopt);
SUBAGENTD_DEFER(libcurl, curl_multi_socket_action);
SUBAGENTD_DEFER(libcurl, curl_slist_append);
SUBAGENTD_DEFER(libcurl, curl_slist_free_all);
SUBAGENTD_DEFER(libcurl, curl_url);
SUBAGENTD_DEFER(libcurl, curl_url_cleanup);
SUBAGENTD_DEFER(libcurl, curl_url_get);
SUBAGENTD_DEFER(libcurl, curl_url_set);

using CurlUrl = std::unique_ptr<CURLU, ReleaseWith<curl_url_cleanup>>;
using CurlText = std::unique_ptr<char, ReleaseWith<curl_free>>;

/// Empty if it has none.
inline std::string part_of(const CurlUrl& url, CURLUPart which, unsigned flags = 0) {
  char* part = nullptr;
  curl_url_get(url.get(), which, &part, flags);
  const CurlText owner(part);
  return part != nullptr ? part : "";
}

}  // namespace subagentd
