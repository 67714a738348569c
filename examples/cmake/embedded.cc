// Plans in this process.
#include <iostream>

#include "brain.h"

int main() { std::cout << Think("{plan: attack, state: {ammo: 0}}"); }
