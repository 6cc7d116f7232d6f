#pragma once

#include "bench/timed_backend.hpp"
#include "mpi/link.hpp"

namespace jetpinn::bench {

struct Messages {
  double count = 0;
  double bytes = 0;
};

struct Traffic {
  Messages to_all;
  Messages to_one;
  double seconds = 0;  // with the waits for other ranks
};

/// Passes every call on, and adds it to `traffic`.
class CountedLink final : public mpi::Link {
 public:
  CountedLink(Link& inner, Traffic& traffic) : inner_(inner), traffic_(traffic) {}

  int rank() const override { return inner_.rank(); }
  int size() const override { return inner_.size(); }
  mpi::Node node() const override { return inner_.node(); }

  void broadcast(std::span<std::byte> bytes, int from) override {
    const Stopwatch watch = count(traffic_.to_all, bytes.size());
    inner_.broadcast(bytes, from);
  }
  void sum(std::span<double> values) override {
    const Stopwatch watch = count(traffic_.to_all, values.size_bytes());
    inner_.sum(values);
  }
  int least(int value) override {
    const Stopwatch watch = count(traffic_.to_all, sizeof value);
    return inner_.least(value);
  }
  void send(int to, std::span<const double> values) override {
    const Stopwatch watch = count(traffic_.to_one, values.size_bytes());
    inner_.send(to, values);
  }
  void receive(int from, std::span<double> values) override {
    const Stopwatch watch = count(traffic_.to_one, values.size_bytes());
    inner_.receive(from, values);
  }

 private:
  Stopwatch count(Messages& messages, std::size_t bytes) {
    ++messages.count;
    messages.bytes += static_cast<double>(bytes);
    return Stopwatch(traffic_.seconds);
  }

  Link& inner_;
  Traffic& traffic_;
};

}  // namespace jetpinn::bench
