export 'src/basket.dart';
