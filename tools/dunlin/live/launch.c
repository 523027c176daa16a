#include "tools/dunlin/live/launch.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/options/words.h"

enum setting { UNSET, OFF, ON };

struct parser {
  const struct launch_input *input;
  char *program;
  bool is_java;  // and not another launcher, such as javac
  bool skip_next;
  bool options_ended;
  enum setting by_option;
  enum setting by_flags_file;  // yields to any option
};

typedef void word_taker(struct parser *parser, const char *word);

// NULL when `word` starts otherwise.
static const char *after(const char *word, const char *prefix) {
  return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static const char *read_word(const char *at, struct builder *word) {
  for (char quote = '\0'; *at != '\0' && (quote != '\0' || !is_blank(*at)); at++) {
    if (*at == quote) {
      quote = '\0';
    } else if (quote == '\0' && (*at == '"' || *at == '\'')) {
      quote = *at;
    } else {
      builder_add(word, (struct text){at, 1});
    }
  }
  return at;
}

static void take_words(struct parser *parser, const char *at, word_taker *take) {
  while (*at != '\0') {
    if (is_blank(*at)) {
      at++;
    } else if (*at == '#') {
      at += strcspn(at, "\n");
    } else {
      struct builder word = {0};
      at = read_word(at, &word);
      take(parser, builder_text(&word).bytes);
      free(word.bytes);
    }
  }
}

static void take_file(struct parser *parser, const char *path, word_taker *take) {
  struct builder content = parser->input->read_file(parser->input->context, path);
  take_words(parser, builder_text(&content).bytes, take);
  free(content.bytes);
}

static void take_flag(const char *flag, enum setting *setting) {
  if (strcmp(flag, "+DisableAttachMechanism") == 0) *setting = ON;
  if (strcmp(flag, "-DisableAttachMechanism") == 0) *setting = OFF;
}

static void take_from_flags_file(struct parser *parser, const char *word) {
  take_flag(word, &parser->by_flags_file);
}

static void take_from_options_file(struct parser *parser, const char *word) {
  const char *flag = after(word, "-XX:");
  if (flag == NULL) return;
  const char *path = after(flag, "Flags=");
  if (path != NULL) take_file(parser, path, take_from_flags_file);
  take_flag(flag, &parser->by_option);
}

static void take_vm_option(struct parser *parser, const char *word) {
  const char *path = after(word, "-XX:VMOptionsFile=");
  if (path != NULL) take_file(parser, path, take_from_options_file);
  take_from_options_file(parser, word);
}

static bool has_separate_value(const char *option) {
  static const char *const options[] = {
      "-cp",           "-classpath",     "--class-path",    "-p",
      "--module-path", "--add-modules",  "--limit-modules", "--upgrade-module-path",
      "--add-exports", "--add-opens",    "--add-reads",     "--enable-native-access",
      "--source",      "--patch-module",
  };
  for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
    if (strcmp(option, options[i]) == 0) return true;
  }
  return false;
}

static void take_launcher_option(struct parser *parser, const char *word) {
  if (parser->options_ended) return;
  const char *module = after(word, "--module=");
  if (parser->skip_next) {
    parser->skip_next = false;
  } else if (word[0] != '-' || module != NULL) {
    snprintf(parser->program, PATH_MAX, "%s", module != NULL ? module : word);
    parser->options_ended = true;
  } else {
    parser->skip_next = has_separate_value(word);
    take_vm_option(parser, word);
  }
}

static void take_argument(struct parser *parser, const char *word) {
  if (!parser->is_java) {
    take_vm_option(parser, after(word, "-J") != NULL ? word + 2 : word);
  } else if (word[0] == '@' && !parser->options_ended) {
    take_file(parser, word + 1, take_launcher_option);
  } else {
    take_launcher_option(parser, word);
  }
}

static void take_variable(struct parser *parser, const char *prefix, word_taker *take) {
  struct text all = parser->input->environment;
  for (size_t at = 0; at < all.size; at += strlen(all.bytes + at) + 1) {
    const char *value = after(all.bytes + at, prefix);
    if (value == NULL) continue;
    take_words(parser, value, take);
    return;
  }
}

void launch_parse(struct launch *launch, const struct launch_input *input) {
  struct text arguments = input->arguments;
  const char *slash = strrchr(arguments.bytes, '/');
  const char *launcher = slash != NULL ? slash + 1 : arguments.bytes;
  snprintf(launch->program, sizeof launch->program, "%s", launcher);
  struct parser parser = {input, launch->program, .is_java = strcmp(launcher, "java") == 0};

  // In the JVM's order, in which the last one wins.
  take_variable(&parser, "JAVA_TOOL_OPTIONS=", take_vm_option);
  if (parser.is_java && !input->is_jdk_8)
    take_variable(&parser, "JDK_JAVA_OPTIONS=", take_argument);
  for (size_t at = 0; (at += strlen(arguments.bytes + at) + 1) < arguments.size;) {
    take_argument(&parser, arguments.bytes + at);
  }
  take_variable(&parser, "_JAVA_OPTIONS=", take_vm_option);
  launch->attach_disabled =
      (parser.by_option != UNSET ? parser.by_option : parser.by_flags_file) == ON;
}
