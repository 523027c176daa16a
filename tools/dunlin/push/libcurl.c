#include "tools/dunlin/push/libcurl.h"

#include <dlfcn.h>
#include <stdbool.h>

struct libcurl libcurl;

static bool find_functions(void *library) {
  bool has_all = true;
#define FIND(name) has_all = has_all && (libcurl.name = dlsym(library, "curl_" #name)) != NULL;
  LIBCURL_FUNCTIONS(FIND)
  return has_all;
}

enum status libcurl_load(void) {
  void *library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  if (library == NULL || !find_functions(library)) {
    return FAIL("push needs libcurl, which is the package libcurl4 or libcurl: %s", dlerror());
  }
  CURLcode code = libcurl.global_init(CURL_GLOBAL_DEFAULT);
  if (code == CURLE_OK) return STATUS_DONE;
  return FAIL("cannot start libcurl: %s", libcurl.easy_strerror(code));
}
