# Thunderstorm for six.
extends: thunderstorm
title: Thunderstorm for six
players: 6
