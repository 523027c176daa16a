// A view of the command's JSON. Asking for what is not there throws.
#ifndef DUNLIN_TESTS_JVM_HARNESS_JSON_H
#define DUNLIN_TESTS_JVM_HARNESS_JSON_H

#include <memory>
#include <string>

struct json_t;

class Json {
 public:
  explicit Json(const std::string &document);

  Json operator[](const std::string &key) const;
  Json operator[](int index) const;
  bool is_null() const;
  int size() const;
  std::string text() const;
  double number() const;

 private:
  Json(json_t *value, const std::string &wanted);

  std::shared_ptr<json_t> value_;
};

#endif
