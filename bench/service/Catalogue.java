package service;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.SearcherManager;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.ByteBuffersDirectory;

/** A Lucene index in memory, of seeded, made-up texts. It is written and searched in turn. */
final class Catalogue implements AutoCloseable {
  private static final int DOCUMENTS = 1000; // then the oldest are replaced
  private static final int WORDS_A_DOCUMENT = 100;
  private static final int VOCABULARY = 20_000;
  private static final int STEPS_A_REFRESH = 25;
  private static final String TEXT = "text";

  private final SplittableRandom random = new SplittableRandom(1);
  private final IndexWriter writer =
      new IndexWriter(new ByteBuffersDirectory(), new IndexWriterConfig(new StandardAnalyzer()));
  private final SearcherManager searchers = new SearcherManager(writer, null);
  private long steps;
  private long hits;

  Catalogue() throws IOException {}

  /** Indexes one document and answers one query. */
  void step() {
    try {
      index(Long.toString(steps % DOCUMENTS));
      if (steps++ % STEPS_A_REFRESH == 0)
        searchers.maybeRefreshBlocking();
      search();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    searchers.close();
    writer.rollback();
    if (hits == 0)
      throw new IOException("no query found anything");
  }

  private void index(String id) throws IOException {
    StringJoiner text = new StringJoiner(" ");
    for (int i = 0; i < WORDS_A_DOCUMENT; i++) text.add(word());
    Document document = new Document();
    document.add(new StringField("id", id, Field.Store.YES));
    document.add(new TextField(TEXT, text.toString(), Field.Store.NO));
    writer.updateDocument(new Term("id", id), document);
  }

  private void search() throws IOException {
    BooleanQuery.Builder query = new BooleanQuery.Builder();
    query.add(new TermQuery(new Term(TEXT, word())), BooleanClause.Occur.SHOULD);
    query.add(new PhraseQuery(TEXT, word(), word()), BooleanClause.Occur.SHOULD);
    IndexSearcher searcher = searchers.acquire();
    try {
      hits += searcher.search(query.build(), 10).scoreDocs.length;
    } finally {
      searchers.release(searcher);
    }
  }

  // The n-th word has a chance of about 1/n, as in real text.
  private String word() {
    return "w" + Integer.toString((int) Math.pow(VOCABULARY, random.nextDouble()), 36);
  }
}
