#include "tests/push/server.h"

#include <netinet/in.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "tests/jvm/harness/process.h"

namespace {

void Check(bool has_worked, const char *what) {
  if (!has_worked) throw std::runtime_error(std::string("cannot ") + what);
}

std::string Unescape(const std::string &text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); i++) {
    bool is_escape = text[i] == '%';
    plain += is_escape        ? static_cast<char>(std::stoi(text.substr(i + 1, 2), nullptr, 16))
             : text[i] == '+' ? ' '
                              : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

HttpRequest ParseHead(const std::string &head) {
  HttpRequest request;
  Strings lines = split(head, '\n');
  Strings target = split(split(lines[0], ' ').at(1), '?');
  request.path = target[0];
  for (const std::string &pair : target.size() > 1 ? split(target[1], '&') : Strings{}) {
    request.query[pair.substr(0, pair.find('='))] = Unescape(pair.substr(pair.find('=') + 1));
  }
  for (size_t i = 1; i < lines.size(); i++) {
    size_t colon = lines[i].find(": ");
    std::string name = lines[i].substr(0, colon);
    for (char &c : name) c = static_cast<char>(tolower(c));
    request.headers[name] += lines[i].substr(colon + 2, lines[i].size() - colon - 3);
  }
  return request;
}

struct Connection {
  int socket;
  SSL *tls;
  std::string input = "";

  bool ReadMore() {
    char chunk[1 << 14];
    long size =
        tls != nullptr ? SSL_read(tls, chunk, sizeof chunk) : read(socket, chunk, sizeof chunk);
    if (size > 0) input.append(chunk, size);
    return size > 0;
  }

  bool Read(HttpRequest &request) {
    size_t end;
    while ((end = input.find("\r\n\r\n")) == std::string::npos) {
      if (!ReadMore()) return false;
    }
    request = ParseHead(input.substr(0, end + 1));
    size_t size = std::stoul(request.headers.at("content-length"));
    while (input.size() < end + 4 + size) {
      if (!ReadMore()) return false;
    }
    request.body = input.substr(end + 4, size);
    input.erase(0, end + 4 + size);
    return true;
  }

  bool Write(const HttpAnswer &answer) const {
    std::string all = "HTTP/1.1 " + std::to_string(answer.status) + " X\r\n" + answer.headers +
                      "Content-Length: " + std::to_string(answer.body.size()) + "\r\n\r\n" +
                      answer.body;
    return (tls != nullptr ? SSL_write(tls, all.data(), static_cast<int>(all.size()))
                           : write(socket, all.data(), all.size())) > 0;
  }
};

}  // namespace

Certificate MakeCertificate(const std::string &name) {
  std::string folder = scratch_folder();
  Certificate paths = {folder + "/key.pem", folder + "/certificate.pem"};
  EVP_PKEY *key = EVP_EC_gen("P-256");
  X509 *made = X509_new();
  X509_set_version(made, X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(made), -3600);
  X509_gmtime_adj(X509_getm_notAfter(made), 86400);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "O", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char *>("Test"), -1, -1, 0);
  X509_set_issuer_name(made, X509_get_subject_name(made));
  X509_set_pubkey(made, key);
  X509_EXTENSION *names = X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, name.c_str());
  X509_add_ext(made, names, -1);
  BIO *key_file = BIO_new_file(paths.key.c_str(), "w");
  BIO *file = BIO_new_file(paths.certificate.c_str(), "w");
  Check(X509_sign(made, key, EVP_sha256()) > 0 && PEM_write_bio_X509(file, made) == 1 &&
            PEM_write_bio_PrivateKey(key_file, key, nullptr, nullptr, 0, nullptr, nullptr) == 1,
        "make a certificate");
  BIO_free(file);
  BIO_free(key_file);
  X509_EXTENSION_free(names);
  X509_free(made);
  EVP_PKEY_free(key);
  return paths;
}

Server::Server(Handler handler, const Certificate *certificate)
    : handler_(std::move(handler)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  signal(SIGPIPE, SIG_IGN);
  sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto *any = reinterpret_cast<sockaddr *>(&address);
  Check(bind(listener_, any, size) == 0 && getsockname(listener_, any, &size) == 0, "take a port");
  url = (certificate != nullptr ? "https" : "http") +
        ("://127.0.0.1:" + std::to_string(ntohs(address.sin_port)));
  if (certificate == nullptr) return;
  tls_ = SSL_CTX_new(TLS_server_method());
  Check(SSL_CTX_use_certificate_chain_file(tls_, certificate->certificate.c_str()) == 1 &&
            SSL_CTX_use_PrivateKey_file(tls_, certificate->key.c_str(), SSL_FILETYPE_PEM) == 1,
        "load the certificate");
}

void Server::Listen() {
  Check(listen(listener_, 16) == 0, "listen");
  acceptor_ = std::thread([this] {
    for (int client; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      connections++;
      clients_.emplace_back(client, std::thread(&Server::Serve, this, client));
    }
  });
}

void Server::Serve(int socket) {
  Connection connection = {socket, tls_ != nullptr ? SSL_new(tls_) : nullptr};
  bool is_open = tls_ == nullptr ||
                 (SSL_set_fd(connection.tls, socket) == 1 && SSL_accept(connection.tls) == 1);
  for (HttpRequest request; is_open && connection.Read(request);) {
    HttpAnswer answer = handler_(request);
    is_open = answer.status == HttpAnswer::kHang ||
              (answer.status != HttpAnswer::kHangUp && connection.Write(answer));
  }
  SSL_free(connection.tls);
  shutdown(socket, SHUT_RDWR);
}

Server::~Server() {
  shutdown(listener_, SHUT_RDWR);
  if (acceptor_.joinable()) acceptor_.join();
  for (auto &[socket, thread] : clients_) {
    shutdown(socket, SHUT_RDWR);
    thread.join();
    close(socket);
  }
  close(listener_);
  SSL_CTX_free(tls_);
}
