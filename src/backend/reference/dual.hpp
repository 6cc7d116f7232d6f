#pragma once

// Dual numbers know first derivatives only. Nested k deep, they give the k-th.

#include "backend/reference/tape.hpp"

namespace jetpinn::backend::reference {

template <class T>
struct Dual {
  T value;
  T slope;
};

template <class T>
Dual<T> operator-(const Dual<T>& a) {
  return {-a.value, -a.slope};
}

template <class T>
Dual<T> operator+(const Dual<T>& a, const Dual<T>& b) {
  return {a.value + b.value, a.slope + b.slope};
}

template <class T>
Dual<T> operator+(const Scalar& a, const Dual<T>& b) {
  return {a + b.value, b.slope};
}

template <class T>
Dual<T> operator*(const Dual<T>& a, const Dual<T>& b) {
  return {a.value * b.value, a.value * b.slope + a.slope * b.value};
}

template <class T>
Dual<T> operator*(const Scalar& a, const Dual<T>& b) {
  return {a * b.value, a * b.slope};
}

template <class T>
T one_minus(const T& a) {
  return Scalar{1} + -a;
}

template <class T>
Dual<T> sin(const Dual<T>& a) {
  return {sin(a.value), cos(a.value) * a.slope};
}

template <class T>
Dual<T> cos(const Dual<T>& a) {
  return {cos(a.value), -sin(a.value) * a.slope};
}

template <class T>
Dual<T> tanh(const Dual<T>& a) {
  const T y = tanh(a.value);
  return {y, one_minus(y * y) * a.slope};
}

template <class T>
Dual<T> logistic(const Dual<T>& a) {
  const T y = logistic(a.value);
  return {y, y * one_minus(y) * a.slope};
}

/// The function s -> x + s·v at s = 0, in dual numbers nested `Depth` deep.
template <int Depth>
auto line(double x, double v) {
  if constexpr (Depth == 0) {
    return Scalar{x};
  } else {
    using Inner = decltype(line<Depth - 1>(x, v));
    return Dual<Inner>{line<Depth - 1>(x, v), line<Depth - 1>(v, 0)};
  }
}

inline Scalar derivative(const Scalar& a, int /*order*/) { return a; }

/// `order` is at most the depth of the nesting.
template <class T>
Scalar derivative(const Dual<T>& a, int order) {
  return order == 0 ? derivative(a.value, 0) : derivative(a.slope, order - 1);
}

}  // namespace jetpinn::backend::reference
