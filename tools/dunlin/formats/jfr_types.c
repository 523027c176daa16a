#include "tools/dunlin/formats/jfr_types.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tools/dunlin/formats/jfr_encoding.h"
#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/support/human.h"

enum { MOST_FIELDS = 8, MOST_CATEGORIES = 3 };

struct field {
  const char *name;
  const char *label;
  enum jfr_type type;
  enum jfr_type meaning;  // an annotation, or 0
  const char *unit;       // its value
  bool is_array;
};

struct type {
  const char *name;
  const char *label;
  const char *categories[MOST_CATEGORIES];
  struct field fields[MOST_FIELDS];
  bool is_simple;  // readers see its one field in its place
  bool is_meaning;
};

#define FIELD(id, text, of) \
  { .name = (id), .label = (text), .type = (of) }
#define AMOUNT(id, text, kind, in) \
  { .name = (id), .label = (text), .type = JFR_LONG, .meaning = (kind), .unit = (in) }

#define START_TIME AMOUNT("startTime", "Start Time", JFR_TIMESTAMP, "TICKS")
#define DURATION AMOUNT("duration", "Duration", JFR_TIMESPAN, "TICKS")
#define EVENT_THREAD FIELD("eventThread", "Event Thread", JFR_THREAD)
#define STACK_TRACE FIELD("stackTrace", "Stack Trace", JFR_STACK_TRACE)
#define SAMPLE_FIELDS                                                    \
  START_TIME, FIELD("sampledThread", "Thread", JFR_THREAD), STACK_TRACE, \
      FIELD("state", "Thread State", JFR_THREAD_STATE)
#define NAME FIELD("name", "Name", JFR_SYMBOL)
#define MODIFIERS FIELD("modifiers", "Access Modifiers", JFR_INT)
#define VALUE FIELD("value", NULL, JFR_STRING)

static const char JVM[] = "Java Virtual Machine", APPLICATION[] = "Java Application";

static const struct type types[JFR_TYPES_END] = {
    [JFR_FRAME_TYPE] = {"jdk.types.FrameType", "Frame Type", .is_simple = true,
                        .fields = {FIELD("description", "Description", JFR_STRING)}},
    [JFR_THREAD_STATE] = {"jdk.types.ThreadState", "Thread State", .is_simple = true,
                          .fields = {FIELD("name", "Name", JFR_STRING)}},
    [JFR_THREAD] = {"java.lang.Thread", "Thread",
                    .fields = {FIELD("osName", "OS Thread Name", JFR_STRING),
                               FIELD("osThreadId", "OS Thread Id", JFR_LONG),
                               FIELD("javaName", "Java Thread Name", JFR_STRING),
                               FIELD("javaThreadId", "Java Thread Id", JFR_LONG)}},
    [JFR_SYMBOL] = {"jdk.types.Symbol", "Symbol", .is_simple = true,
                    .fields = {FIELD("string", "String", JFR_STRING)}},
    [JFR_PACKAGE] = {"jdk.types.Package", "Package", .fields = {NAME}},
    [JFR_CLASS] = {"java.lang.Class", "Java Class",
                   .fields = {FIELD("classLoader", "Class Loader", JFR_CLASS_LOADER), NAME,
                              FIELD("package", "Package", JFR_PACKAGE), MODIFIERS}},
    [JFR_METHOD] = {"jdk.types.Method", "Java Method",
                    .fields = {FIELD("type", "Type", JFR_CLASS), NAME,
                               FIELD("descriptor", "Descriptor", JFR_SYMBOL), MODIFIERS,
                               FIELD("hidden", "Hidden", JFR_BOOLEAN)}},
    [JFR_STACK_TRACE] = {"jdk.types.StackTrace", "Stack Trace",
                         .fields = {FIELD("truncated", "Truncated", JFR_BOOLEAN),
                                    {"frames", "Stack Frames", JFR_STACK_FRAME, .is_array = true}}},
    [JFR_STACK_FRAME] = {"jdk.types.StackFrame", "Stack Frame",
                         .fields = {FIELD("method", "Java Method", JFR_METHOD),
                                    FIELD("lineNumber", "Line Number", JFR_INT),
                                    FIELD("bytecodeIndex", "Bytecode Index", JFR_INT),
                                    FIELD("type", "Frame Type", JFR_FRAME_TYPE)}},
    [JFR_CLASS_LOADER] = {"jdk.types.ClassLoader", "Java Class Loader",
                          .fields = {FIELD("type", "Type", JFR_CLASS), NAME}},
    [JFR_BOOLEAN] = {.name = "boolean"},
    [JFR_INT] = {.name = "int"},
    [JFR_LONG] = {.name = "long"},
    [JFR_STRING] = {.name = "java.lang.String"},

    [JFR_LABEL] = {"jdk.jfr.Label", .fields = {VALUE}},
    [JFR_CATEGORY] = {"jdk.jfr.Category",
                      .fields = {{"value", .type = JFR_STRING, .is_array = true}}},
    [JFR_CONTENT_TYPE] = {.name = "jdk.jfr.ContentType"},
    [JFR_TIMESTAMP] = {"jdk.jfr.Timestamp", .fields = {VALUE}, .is_meaning = true},
    [JFR_TIMESPAN] = {"jdk.jfr.Timespan", .fields = {VALUE}, .is_meaning = true},
    [JFR_DATA_AMOUNT] = {"jdk.jfr.DataAmount", .fields = {VALUE}, .is_meaning = true},
    [JFR_MEMORY_ADDRESS] = {"jdk.jfr.MemoryAddress", .is_meaning = true},

    [JFR_EXECUTION_SAMPLE] = {"jdk.ExecutionSample", "Method Profiling Sample",
                              .categories = {JVM, "Profiling"}, .fields = {SAMPLE_FIELDS}},
    [JFR_WALL_CLOCK_SAMPLE] = {"profiler.WallClockSample", "Wall Clock Sample",
                               .categories = {JVM, "Profiling"},
                               .fields = {SAMPLE_FIELDS, FIELD("samples", "Samples", JFR_INT),
                                          AMOUNT("timeSpan", "Time Span", JFR_TIMESPAN, "TICKS")}},
    [JFR_ALLOCATION_SAMPLE] = {"jdk.ObjectAllocationSample", "Object Allocation Sample",
                               .categories = {APPLICATION},
                               .fields = {START_TIME, EVENT_THREAD, STACK_TRACE,
                                          FIELD("objectClass", "Object Class", JFR_CLASS),
                                          AMOUNT("weight", "Weight", JFR_DATA_AMOUNT, "BYTES")}},
    [JFR_MONITOR_ENTER] = {"jdk.JavaMonitorEnter", "Java Monitor Blocked",
                           .categories = {APPLICATION},
                           .fields = {START_TIME, DURATION, EVENT_THREAD, STACK_TRACE,
                                      FIELD("monitorClass", "Monitor Class", JFR_CLASS),
                                      FIELD("previousOwner", "Previous Owner", JFR_THREAD),
                                      AMOUNT("address", "Address", JFR_MEMORY_ADDRESS, NULL)}},
    [JFR_THREAD_PARK] = {"jdk.ThreadPark", "Java Thread Park", .categories = {APPLICATION},
                         .fields = {START_TIME, DURATION, EVENT_THREAD, STACK_TRACE,
                                    FIELD("parkedClass", "Class Parked On", JFR_CLASS),
                                    AMOUNT("timeout", "Timeout", JFR_TIMESPAN, "NANOSECONDS"),
                                    AMOUNT("until", "Until", JFR_TIMESTAMP,
                                           "MILLISECONDS_SINCE_EPOCH"),
                                    AMOUNT("address", "Address", JFR_MEMORY_ADDRESS, NULL)}},
    [JFR_GC_PAUSE] = {"jdk.GCPhasePause", "GC Phase Pause", .categories = {JVM, "GC", "Phases"},
                      .fields = {START_TIME, DURATION, EVENT_THREAD,
                                 FIELD("gcId", "GC Identifier", JFR_INT),
                                 FIELD("name", "Name", JFR_STRING)}},
    [JFR_JVM_INFORMATION] = {"jdk.JVMInformation", "JVM Information", .categories = {JVM},
                             .fields = {START_TIME, FIELD("jvmName", "JVM Name", JFR_STRING),
                                        FIELD("jvmVersion", "JVM Version", JFR_STRING),
                                        FIELD("jvmArguments", "JVM Arguments", JFR_STRING),
                                        FIELD("jvmFlags", "JVM Flags", JFR_STRING),
                                        FIELD("javaArguments", "Program Arguments", JFR_STRING),
                                        AMOUNT("jvmStartTime", "JVM Start Time", JFR_TIMESTAMP,
                                               "MILLISECONDS_SINCE_EPOCH"),
                                        FIELD("pid", "Process Identifier", JFR_LONG)}},
    [JFR_ACTIVE_SETTING] = {"jdk.ActiveSetting", "Recording Setting",
                            .categories = {"Flight Recorder"},
                            .fields = {START_TIME, FIELD("id", "Event Id", JFR_LONG),
                                       FIELD("name", "Setting Name", JFR_STRING),
                                       FIELD("value", "Setting Value", JFR_STRING)}},
};

// A tree of elements, as in XML, whose strings are in a table before it.
struct document {
  struct symbols strings;
  struct builder elements;
};

struct attribute {
  const char *name;
  const char *value;  // NULL leaves it out
};

static struct phrase decimal(long number) {
  struct phrase digits;
  snprintf(digits.text, sizeof digits.text, "%ld", number);
  return digits;
}

static void put_string(struct document *document, const char *string) {
  struct symbol symbol = {.name = text_of(string)};
  jfr_put_number(&document->elements, symbols_add(&document->strings, &symbol) - 1);
}

// The children follow. `attributes` ends with one that has no name.
static void put_element(struct document *document, const char *name, size_t children,
                        const struct attribute *attributes) {
  size_t count = 0;
  for (const struct attribute *each = attributes; each->name != NULL; each++) {
    count += each->value != NULL;
  }
  put_string(document, name);
  jfr_put_number(&document->elements, count);
  for (const struct attribute *each = attributes; each->name != NULL; each++) {
    if (each->value == NULL) continue;
    put_string(document, each->name);
    put_string(document, each->value);
  }
  jfr_put_number(&document->elements, children);
}

#define ELEMENT(document, name, children, ...) \
  put_element(document, name, children, (const struct attribute[]){__VA_ARGS__, {NULL, NULL}})

static void put_annotation(struct document *document, enum jfr_type type, const char *value) {
  struct phrase id = decimal(type);
  ELEMENT(document, "annotation", 0, {"class", id.text}, {"value", value});
}

static void put_field(struct document *document, const struct field *field) {
  bool is_constant = field->type < JFR_POOLS_END || field->type == JFR_CLASS_LOADER;
  struct phrase id = decimal(field->type);
  ELEMENT(document, "field", (field->label != NULL) + (field->meaning != 0), {"name", field->name},
          {"class", id.text}, {"constantPool", is_constant ? "true" : NULL},
          {"dimension", field->is_array ? "1" : NULL});
  if (field->label != NULL) put_annotation(document, JFR_LABEL, field->label);
  if (field->meaning != 0) put_annotation(document, field->meaning, field->unit);
}

static void put_type(struct document *document, enum jfr_type number) {
  const struct type *type = &types[number];
  bool is_event = number >= JFR_FIRST_EVENT;
  const char *super_type = is_event                         ? "jdk.jfr.Event"
                           : number >= JFR_FIRST_ANNOTATION ? "java.lang.annotation.Annotation"
                                                            : NULL;
  size_t fields = 0;
  while (fields < MOST_FIELDS && type->fields[fields].name != NULL) fields++;
  struct phrase id = decimal(number), category = decimal(JFR_CATEGORY);
  ELEMENT(document, "class", fields + (type->label != NULL) + type->is_meaning + is_event,
          {"id", id.text}, {"name", type->name}, {"superType", super_type},
          {"simpleType", type->is_simple ? "true" : NULL});
  for (size_t i = 0; i < fields; i++) put_field(document, &type->fields[i]);
  if (type->label != NULL) put_annotation(document, JFR_LABEL, type->label);
  if (type->is_meaning) put_annotation(document, JFR_CONTENT_TYPE, NULL);
  if (!is_event) return;
  ELEMENT(document, "annotation", 0, {"class", category.text}, {"value-0", type->categories[0]},
          {"value-1", type->categories[1]}, {"value-2", type->categories[2]});
}

void jfr_put_metadata(struct builder *bytes, uint64_t time_ns) {
  struct document document = {.strings = symbols_create()};
  ELEMENT(&document, "root", 2, {NULL, NULL});
  ELEMENT(&document, "metadata", JFR_TYPES_END - JFR_FRAME_TYPE, {NULL, NULL});
  for (enum jfr_type type = JFR_FRAME_TYPE; type < JFR_TYPES_END; type++) put_type(&document, type);
  struct tm local = {0};
  localtime_r(&(time_t){(time_t)(time_ns / NS_PER_SECOND)}, &local);
  struct phrase offset_ms = decimal(local.tm_gmtoff * 1000);
  ELEMENT(&document, "region", 0, {"locale", "en_US"}, {"gmtOffset", offset_ms.text});

  struct builder fields = {0};
  const uint64_t start = 0, duration = 0, version = 1;
  JFR_PUT(&fields, start, duration, version, document.strings.count - 1);
  for (size_t id = 1; id < document.strings.count; id++) {
    jfr_put_text(&fields, document.strings.items[id].name);
  }
  builder_add(&fields, builder_text(&document.elements));
  jfr_put_record(bytes, JFR_METADATA, builder_text(&fields));
  free(fields.bytes);
  free(document.elements.bytes);
  symbols_release(&document.strings);
}
