import 'package:prices/prices.dart';

void main(List<String> args) {
  print(Basket(args).receipt());
  print('Thank you for shopping with us');
}
