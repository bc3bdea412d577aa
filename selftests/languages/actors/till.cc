// SPDX-License-Identifier: GPL-2.0-only
// usage: till spin|throw|long-name
#include <cstdio>
#include <ctime>
#include <stdexcept>
#include <string>
#include <utility>

namespace shop
{
static inline void stir()
{
	for (volatile int i = 0; i < 100000; i = i + 1) // hot
		continue;
}

struct Till {
	__attribute__((noipa)) int charge(int amount)
	{
		if (amount % 2)
			throw std::invalid_argument("odd");
		return amount;
	}

	__attribute__((noipa)) int serve(int amount)
	{
		try {
			return charge(amount) + 1;
		} catch (const std::invalid_argument &) {
			return 1000;
		}
	}
};

// Its symbol has more than 1,024 bytes.
template <int... N> __attribute__((noipa)) void sprawl(std::integer_sequence<int, N...>)
{
	while (std::clock() < CLOCKS_PER_SEC)
		stir();
}
}

int main(int, char **argv)
{
	std::string scene = argv[1];
	shop::Till till;
	int sum = 0;

	while (scene == "spin" && std::clock() < CLOCKS_PER_SEC)
		shop::stir();
	if (scene == "long-name")
		shop::sprawl(std::make_integer_sequence<int, 220>());
	for (int i = 0; scene == "throw" && i < 6; i++)
		sum += till.serve(i);
	std::printf("%d\n", sum);
}
