"""One contract for dice games: a game gives its rules, and both engines are made from them."""
