// What the routes answer.
#include <sys/stat.h>

#include "tests/command/fixture.h"
#include "tests/command/page_reader.h"
#include "tests/jvm/harness/confine.h"
#include "tests/serve/served.h"

namespace {

std::string Gunzip(const std::string &packed) {
  std::string path = scratch_folder() + "/answer.gz";
  write_file(path, packed);
  return output_of({"gzip", "-dc", path});
}

std::string Element(const std::string &html, const std::string &id) {
  const std::string opening = " id=\"" + id + "\">";
  size_t start = html.rfind(opening);
  if (start == std::string::npos) return "";
  start += opening.size();
  return Inflate(html.substr(start, html.find('<', start) - start));
}

std::string ServedFact(const Response &response, const std::string &path) {
  return JsonAt(Element(response.body, "dunlin-served"), path);
}

class Routes : public CommandTest {
 protected:
  void RecordTwoServices() const {
    Jvm shop(folder_, {{"label.zone", "a"}});
    shop.Cpu(Calls("a.A.early"), 1).At(3000).Cpu(Calls("a.A.late"), 2).At(3010);
    shop.Alloc(Calls("a.A.late"), "Cart", 100, 1);
    Jvm bank(folder_, {{"service", "bank"}, {"pid", "42"}}, 3000);
    bank.On("teller").Cpu(Calls("b.B.pay"), 4).Alloc(Calls("b.B.pay"), "Coin", 100, 1).At(3010);
  }
};

TEST_F(Routes, ThePageHasWhatAnExportWithTheSameSelectorsHas) {
  RecordTwoServices();
  Served served(folder_, {}, {"TZ=UTC"});
  const std::pair<const char *, Strings> cases[] = {
      {"/", {"--last", "15m"}},
      {"/?from=+0s", {}},
      {"/?to=03:10&follow=off", {"--to", "03:10"}},
      {"/?last=1h&service=shop&event=alloc",
       {"--last", "1h", "--service", "shop", "--event", "alloc"}},
      {"/?from=2026-03-01T04:30+01:00&thread=tell*", {"--from", "03:30", "--thread", "tell*"}},
  };
  for (const auto &[path, flags] : cases) {
    std::string data = Element(served.get(path).body, "dunlin-data");
    EXPECT_NE(data, "");
    EXPECT_TRUE(data == Element(Answer("export", With({"--format", "html"}, flags)), "dunlin-data"))
        << path;
  }
  EXPECT_THAT(Element(served.get("/").body, "dunlin-data"),
              testing::AllOf(HasSubstr("a.A.late"), Not(HasSubstr("a.A.early"))));
  EXPECT_THAT(Answer("export", {"--format", "html"}), Not(HasSubstr("connect-src")));
}

TEST_F(Routes, WhatWasNotRecordedNamesItsOption) {
  RecordTwoServices();
  Served served(folder_);
  Response response = served.get("/?event=lock");
  EXPECT_EQ(response.status, 400);
  EXPECT_THAT(response.body, HasSubstr("lock="));
  EXPECT_THAT(served.get("/?from=-1m&to=-2m").body, HasSubstr("before it starts"));
  EXPECT_EQ(served.get("/?from=2020-01-01&to=2020-01-02").status, 200);
}

TEST_F(Routes, NoRequestGetsPastTheServersSelectors) {
  RecordTwoServices();
  Served served(folder_, {"--label", "zone:a"});
  Response page = served.get("/?service=*&jvm=41&jvm=42");
  EXPECT_THAT(Element(page.body, "dunlin-data") + Element(page.body, "dunlin-served"),
              testing::AllOf(HasSubstr("a.A.late"), Not(HasSubstr("bank"))));
  Response other = served.get("/?service=bank");
  EXPECT_EQ(other.status, 404);
  EXPECT_EQ(ServedFact(other, "lack.heading"), "No JVM matches");
  EXPECT_THAT(Gunzip(served.get("/debug/pprof/allocs?service=*").body), Not(HasSubstr("Coin")));
}

TEST_F(Routes, MetricsAreOfTheServedJvmsAndGzippedOnRequest) {
  uint64_t now = time(nullptr) - kStart / kSecond;
  Jvm(folder_, {}, now).Alloc(Calls("a.A.main"), "Cart", 12345, 1);
  Jvm(folder_, {{"service", "bank"}}, now).Alloc(Calls("b.B.pay"), "Coin", 1, 1);
  Served served(folder_, {"--service", "shop"});
  Response plain = served.get("/metrics");
  EXPECT_EQ(plain.headers["content-type"], "text/plain; version=0.0.4; charset=utf-8");
  EXPECT_THAT(plain.body, testing::AllOf(HasSubstr("} 12345\n"), Not(HasSubstr("bank"))));
  Response packed = served.get("/metrics", {"Accept-Encoding: gzip"});
  EXPECT_EQ(packed.headers["content-encoding"], "gzip");
  EXPECT_THAT(Gunzip(packed.body), HasSubstr("} 12345\n"));
}

TEST_F(Routes, ProfilesAreListedChosenAndWaitedFor) {
  RecordTwoServices();
  Served served(folder_);
  EXPECT_THAT(served.get("/debug/pprof/").body, HasSubstr("href=\"mutex\""));
  EXPECT_THAT(served.get("/debug/pprof").body, HasSubstr("href=\"pprof/mutex\""));
  EXPECT_EQ(served.get("/debug/pprof/trace").status, 404);
  EXPECT_EQ(served.get("/debug/pprof/profile?seconds=3601").status, 400);
  time_t before = time(nullptr);
  EXPECT_THAT(Gunzip(served.get("/debug/pprof/profile?seconds=2&debug=0").body), HasSubstr("cpu"));
  EXPECT_GE(time(nullptr), before + 2);
}

TEST_F(Routes, HeadHasNoBodyAndRequestsMayFollowEachOther) {
  RecordTwoServices();
  Served served(folder_);
  Client client(served.port);
  client.send(
      "HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\nGET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
      "GET /healthz HTTP/1.0\r\n\r\n");
  Response head = client.receive(false);
  EXPECT_EQ(head.headers["content-length"], std::to_string(client.receive().body.size()));
  EXPECT_EQ(client.receive().body, "ok\n");
  EXPECT_EQ(client.receive().status, 0);
}

TEST_F(Routes, AClientMayCloseItsOwnHalf) {
  Served served(folder_);
  // A slow machine may take longer than such a client is given.
  EXPECT_TRUE(eventually([&] {
    Client client(served.port);
    client.ask("/debug/pprof/block?seconds=1");
    client.finish_sending();
    return client.receive().status == 200;
  }));
}

TEST_F(Routes, AFolderMayAppearAndGrow) {
  std::string later = folder_ + "/later";
  Served served(later);
  EXPECT_EQ(served.get("/metrics").status, 200);
  EXPECT_EQ(served.get("/debug/pprof/heap").status, 200);
  Response waiting = served.get("/");
  EXPECT_EQ(waiting.status, 200);
  EXPECT_EQ(ServedFact(waiting, "lack.heading"), "Waiting for a JVM");

  Jvm jvm(later);
  jvm.Cpu(Calls("a.A.first"), 1).At(1);
  Response first = served.get("/");
  EXPECT_THAT(Element(first.body, "dunlin-data"), HasSubstr("a.A.first"));
  const Strings known = {"If-None-Match: " + ServedFact(first, "version")};
  Client client(served.port);
  client.ask("/", known);
  EXPECT_EQ(client.receive(false).status, 304);
  jvm.Cpu(Calls("a.A.second"), 1).At(2);
  client.ask("/", known);
  EXPECT_THAT(Element(client.receive().body, "dunlin-data"), HasSubstr("a.A.second"));
  EXPECT_THAT(served.stop().warnings(), ElementsAre(HasSubstr("waiting for " + later)));
}

TEST_F(Routes, ADamagedRecordingIsNotWaitedFor) {
  Jvm(folder_).Cpu(Calls("a.A.main"), 1).At(1).Cpu(Calls("a.A.main"), 1);
  std::string path = files_in(folder_)[0], bytes = read_file(path);
  write_file(path, bytes.replace(100, 8, "spoiled!"));
  EXPECT_THAT(Element(Served(folder_).get("/").body, "dunlin-data"), HasSubstr("is damaged"));
  write_file(path, "");
  EXPECT_EQ(ServedFact(Served(folder_).get("/"), "lack.heading"), "Waiting for a JVM");
}

TEST_F(Routes, AnUnreadableRecordingNamesTheAgentsOption) {
  Jvm(folder_).Cpu(Calls("a.A.main"), 1);
  for (const std::string &path : {folder_, files_in(folder_)[0]}) {
    chmod(path.c_str(), 0);
    Served served(folder_, {}, {}, drop_privileges);
    for (const char *route : {"/metrics", "/debug/pprof/allocs"}) {
      Response response = served.get(route);
      EXPECT_EQ(response.status, 503);
      EXPECT_THAT(response.body, HasSubstr("share=group"));
    }
    EXPECT_THAT(ServedFact(served.get("/"), "lack.advice"), HasSubstr("share=group"));
    chmod(path.c_str(), 0700);
    EXPECT_EQ(served.get("/metrics").status, 200);
    EXPECT_THAT(served.stop().err, HasSubstr("share=group"));
  }
}

}  // namespace
