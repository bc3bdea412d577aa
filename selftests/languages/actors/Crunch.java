// SPDX-License-Identifier: GPL-2.0-only
public class Crunch {
    static long state;

    static void crunch() {
        for (int i = 0; i < 100000; i++)
            state = state * 31 % 1000003 + i;
    }

    public static void main(String[] args) {
        for (long start = System.nanoTime(); System.nanoTime() - start < 6e9;)
            crunch();
    }
}
