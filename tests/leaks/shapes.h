// The lives of objects at sites that leak, and at sites that only look like it.
#ifndef DUNLIN_TESTS_LEAKS_SHAPES_H
#define DUNLIN_TESTS_LEAKS_SHAPES_H

#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

constexpr double kNever = 2;

// Each sample's birth and death, as shares of the run.
using Lives = std::vector<std::pair<double, double>>;

class Shapes {
 public:
  explicit Shapes(unsigned seed) : random_(seed) {}

  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  // About `count` samples, born between the two times.
  Lives Born(
      double count, double from, double to,
      const std::function<double(double)> &death = [](double) { return kNever; }) {
    Lives lives(std::poisson_distribution<size_t>(count)(random_));
    for (auto &[born, dies] : lives) born = Between(from, to), dies = death(born);
    return lives;
  }

  static Lives Both(Lives a, const Lives &b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
  }

  std::map<std::string, Lives> Leaks() {
    double size = Between(100, 250);
    Lives bursts;
    for (int count = static_cast<int>(Between(3, 7)), i = 0; i < count; i++) {
      double at = (i + Between(0.4, 0.6)) / count;
      bursts = Both(bursts, Born(size / count, at, at));
    }
    return {
        {"steady", Born(size, 0, 1)},
        {"bursts", bursts},
        {"stopped", Born(size, 0, Between(0.85, 0.95))},
        {"late", Born(size, Between(0.3, 0.4), 1)},
        {"amidChurn", Both(Born(size, 0, 1), Born(size, 0, 1, [](double t) { return t + 0.01; }))},
    };
  }

  std::map<std::string, Lives> Twins() {
    double size = std::exp(Between(1, 5.5)), period = Between(0.05, 0.45), once = Between(0, 1);
    double life = Between(0.01, 0.1);
    auto sawtooth = [=](double t) { return std::ceil(t / period) * period; };
    auto evicted = [&](double t) { return t - life * std::log(Between(0, 1)); };
    return {
        {"garbage", Born(2 * size, 0, 1, [](double t) { return t + 0.001; })},
        {"sawtooth", Born(2 * size, 0, 1, sawtooth)},
        {"cache", Born(size, 0, Between(0.1, 0.45))},
        {"evicting", Born(2 * size, 0, 1, evicted)},
        {"window", Born(2 * size, 0, 1, [=](double t) { return t + 2 * life; })},
        {"startUp", Born(size, 0, 0.05)},
        {"once", Both(Born(size, 0, 0.02), Born(size, once, once + 0.01))},
        {"few", Born(4, 0, 1)},
    };
  }

 private:
  std::mt19937 random_;
};

#endif
