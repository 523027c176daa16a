#include "tests/bytecode/class_builder.h"

Bytes u1(std::initializer_list<int> values) {
  Bytes bytes;
  for (int value : values) bytes += static_cast<char>(value);
  return bytes;
}

Bytes u2(std::initializer_list<int> values) {
  Bytes bytes;
  for (int value : values) bytes += u1({value >> 8, value});
  return bytes;
}

Bytes u4(int value) {
  return u2({value >> 16, value});
}

namespace {

template <typename Container>
int count(const Container &items) {
  return static_cast<int>(items.size());
}

Bytes counted(const std::vector<Bytes> &items) {
  Bytes bytes = u2({count(items)});
  for (const Bytes &item : items) bytes += item;
  return bytes;
}

}  // namespace

int Code::pc() const {
  return count(bytes_);
}

Code &Code::op(std::initializer_list<int> bytes) {
  lines_.push_back(pc());
  bytes_ += u1(bytes);
  return *this;
}

Code &Code::op(Opcode opcode, int constant) {
  return op({opcode, constant >> 8, constant});
}

Code &Code::nops(int count) {
  bytes_.append(count, kNop);
  return *this;
}

Code &Code::jump(Opcode opcode, char label) {
  jumps_.push_back({pc(), pc() + 1, opcode == kGotoW ? 4 : 2, label});
  return op({opcode}).nops(jumps_.back().size);
}

Code &Code::select(Opcode opcode, const std::string &labels) {
  int from = pc(), cases = count(labels) - 1;
  op({opcode}).nops(3 - from % 4);
  for (int i = 0; i <= cases; i++) {
    if (i == 1) bytes_ += opcode == kTableswitch ? u4(0) + u4(cases - 1) : u4(cases);
    if (i > 0 && opcode == kLookupswitch) bytes_ += u4(i - 1);
    jumps_.push_back({from, pc(), 4, labels[i]});
    nops(4);
  }
  return *this;
}

Code &Code::label(char name) {
  labels_[name] = pc();
  return *this;
}

Code &Code::frame(char name, const std::string &locals, const std::string &stack) {
  frames_.push_back({name, locals, stack});
  return label(name);
}

Code &Code::handler(const std::string &labels) {
  handlers_.push_back(labels);
  return *this;
}

ClassBuilder::ClassBuilder(const std::string &name, int version, const std::string &parent)
    : name(name), version_(version) {
  header_ = u2({0x21, type(name), type(parent), 0, 0});
  source_file_ = attribute("SourceFile", u2({text("Crafted.java")}));
}

int ClassBuilder::constant(const Bytes &entry) {
  auto [place, is_new] = indices_.emplace(entry, constant_count_);
  if (is_new) {
    pool_ += entry;
    constant_count_++;
  }
  return place->second;
}

int ClassBuilder::text(const std::string &value) {
  return constant(u1({1}) + u2({count(value)}) + value);
}

int ClassBuilder::type(const std::string &name) {
  return constant(u1({7}) + u2({text(name)}));
}

int ClassBuilder::method(const std::string &holder, const std::string &name,
                         const std::string &descriptor) {
  int pair = constant(u1({12}) + u2({text(name), text(descriptor)}));
  return constant(u1({10}) + u2({type(holder), pair}));
}

Bytes ClassBuilder::attribute(const std::string &name, const Bytes &body) {
  return u2({text(name)}) + u4(count(body)) + body;
}

void ClassBuilder::fill_pool(int room) {
  const Bytes integer = u1({3}) + u4(0);
  for (; constant_count_ < 65'535 - room; constant_count_++) pool_ += integer;
}

Bytes ClassBuilder::types(const Code &code, const std::string &letters) {
  std::vector<Bytes> items;
  for (char letter : letters) {
    int tag = static_cast<int>(std::string("TI..J.U").find(letter));
    if (letter == 'O' || letter == 'E') {
      items.push_back(u1({7}) +
                      u2({type(letter == 'O' ? "java/lang/Object" : "java/lang/Throwable")}));
    } else {
      items.push_back(tag >= 0 ? u1({tag}) : u1({8}) + u2({code.labels_.at(letter)}));
    }
  }
  return counted(items);
}

Bytes ClassBuilder::code_attribute(const Code &code, const Method &method) {
  const std::map<char, int> &at = code.labels_;
  Bytes bytes = code.bytes_;
  for (const Code::Jump &jump : code.jumps_) {
    bytes.replace(jump.operand, jump.size, u4(at.at(jump.label) - jump.from), 4 - jump.size);
  }
  std::vector<Bytes> handlers, frames, lines, attributes = method.code_attributes;
  handlers.reserve(code.handlers_.size());
  for (const std::string &labels : code.handlers_) {
    handlers.push_back(u2({at.at(labels[0]), at.at(labels[1]), at.at(labels[2]), 0}));
  }
  int last = -1;
  for (const Code::Frame &frame : code.frames_) {
    frames.push_back(u1({255}) + u2({at.at(frame.label) - last - 1}) + types(code, frame.locals) +
                     types(code, frame.stack));
    last = at.at(frame.label);
  }
  lines.reserve(code.lines_.size());
  for (int pc : code.lines_) lines.push_back(u2({pc, count(lines) + 1}));
  attributes.push_back(attribute("LineNumberTable", counted(lines)));
  if (version_ >= 50 && !frames.empty()) {
    attributes.push_back(attribute("StackMapTable", counted(frames)));
  }
  return attribute("Code", u2({method.max_stack, method.max_locals}) + u4(count(bytes)) + bytes +
                               counted(handlers) + counted(attributes));
}

ClassBuilder &ClassBuilder::add(const Code &code, const Method &method) {
  std::vector<Bytes> attributes = method.attributes;
  if (code.pc() > 0) attributes.push_back(code_attribute(code, method));
  methods_.push_back(u2({method.access, text(method.name), text(method.descriptor)}) +
                     counted(attributes));
  return *this;
}

Bytes ClassBuilder::bytes() const {
  return u2({0xcafe, 0xbabe, version_ == 45 ? 3 : 0, version_, constant_count_}) + pool_ + header_ +
         counted(methods_) + counted({source_file_});
}
