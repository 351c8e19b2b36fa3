import 'package:dictionary/dictionary.dart';
import 'package:prices/prices.dart';

void main(List<String> args) {
  print(Basket(args.where(isWord).toList()).receipt());
  print('Thank you for shopping with us');
}
