import 'words.dart'; // The tests write this file.

@pragma('vm:never-inline')
bool isWord(String text) => words.contains(' $text ');
