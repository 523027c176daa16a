#include "agent/recording/notes.h"

#include "agent/recording/dictionary.h"

void notes_add(struct notes *notes, uint64_t time_ns, const char *text) {
  if (notes->end - notes->first == MAX_WAITING_NOTES) {
    notes->first++;
    notes->dropped++;
  }
  struct waiting_note *note = &notes->ring[notes->end++ % MAX_WAITING_NOTES];
  note->time_ms = time_ns / NS_PER_MS;
  note->size = (uint32_t)text_cut(text_of(text), MAX_NOTE_BYTES).size;
  memcpy(note->text, text, note->size);
}

void note_encode(uint64_t time_ms, struct text text, struct block_writer *writer) {
  segment_file_cover(writer->file, time_ms);
  record_begin(writer, RECORD_NOTE, text.size);
  put_varint(writer, time_ms);
  put_varint(writer, text.size);
  put_bytes(writer, text);
  record_end(writer);
}

void notes_encode(const struct notes *notes, struct block_writer *writer) {
  for (uint64_t i = notes->first; i < notes->end; i++) {
    const struct waiting_note *note = &notes->ring[i % MAX_WAITING_NOTES];
    note_encode(note->time_ms, (struct text){note->text, note->size}, writer);
  }
}
