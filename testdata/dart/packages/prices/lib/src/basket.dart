class Basket {
  final List<String> items;
  Basket(this.items);

  @pragma('vm:never-inline')
  String receipt() {
    if (items.isEmpty) return 'Thank you for shopping with us';
    return items.map((item) => '$item costs ${_price(item)} in this shop').join('\n');
  }

  int _price(String item) => item.length * 25;
}
