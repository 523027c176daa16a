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

void notes_encode(const struct notes *notes, struct block_writer *writer) {
  for (uint64_t i = notes->first; i < notes->end; i++) {
    const struct waiting_note *note = &notes->ring[i % MAX_WAITING_NOTES];
    segment_file_cover(writer->file, note->time_ms);
    record_begin(writer, RECORD_NOTE, note->size);
    put_varint(writer, note->time_ms);
    put_varint(writer, note->size);
    put_bytes(writer, (struct text){note->text, note->size});
    record_end(writer);
  }
}
