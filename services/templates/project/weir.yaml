build: cmake -B build --log-level=WARNING && cmake --build build --parallel 4

services:
