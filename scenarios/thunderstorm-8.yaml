# Thunderstorm for eight.
extends: thunderstorm
title: Thunderstorm for eight
players: 8
