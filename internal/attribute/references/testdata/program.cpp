// This program has templates, virtual functions and exceptions, and links the C++ library statically.
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

struct Square : Shape {
  explicit Square(double side) : side(side) {}
  double area() const override { return side * side; }
  double side;
};

struct UnknownShape : std::runtime_error {
  using runtime_error::runtime_error;
};

int main(int, char **argv) {
  std::map<std::string, std::function<std::unique_ptr<Shape>(double)>> makers;
  makers["square"] = [](double side) { return std::make_unique<Square>(side); };
  std::ifstream in(argv[1]);
  for (std::string line, name; std::getline(in, line);) {
    try {
      std::istringstream(line) >> name;
      if (!makers.count(name)) throw UnknownShape(name);
      std::cout << dynamic_cast<Square &>(*makers.at(name)(std::stod(line))).area() << '\n';
    } catch (const UnknownShape &e) {
      std::cerr << "unknown shape " << e.what() << '\n';
    }
  }
}
