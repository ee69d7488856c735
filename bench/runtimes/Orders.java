// SPDX-License-Identifier: GPL-2.0-or-later

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** Works for ever, in recursion, lambdas, strings and garbage. It prints a line once it is warm. */
public class Orders {
    static int price(int size) {
        return size < 2 ? size : price(size - 1) + price(size - 2);
    }

    static int tally() {
        Map<String, Integer> counts = new HashMap<>();
        IntStream.range(0, 2000).forEach(i -> counts.merge("item" + i % 300, 1, Integer::sum));
        return counts.size();
    }

    public static void main(String[] arguments) {
        for (long round = 0, sum = 0;; round++) {
            sum += price(24) + tally();
            if (round == 200)
                System.out.println(sum);
        }
    }
}
