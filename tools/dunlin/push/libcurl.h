// The host's libcurl, which brings its own certificates and security updates. Only push needs it.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_LIBCURL_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_LIBCURL_H

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "tools/dunlin/support/messages.h"

#define LIBCURL_FUNCTIONS(each)                                                             \
  each(global_init) each(easy_init) each(easy_setopt) each(easy_perform) each(easy_getinfo) \
      each(easy_strerror) each(easy_escape) each(easy_cleanup) each(slist_append)           \
          each(slist_free_all) each(getdate) each(free)

#define LIBCURL_MEMBER(name) __typeof__(curl_##name) *(name);
struct libcurl {
  LIBCURL_FUNCTIONS(LIBCURL_MEMBER)
};

extern struct libcurl libcurl;

enum status libcurl_load(void);

#endif
