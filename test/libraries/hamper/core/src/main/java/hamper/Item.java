package hamper;

import java.util.List;

public class Item {
    private final String name;
    private final int grams;

    public Item(String name, int grams) {
        this.name = name;
        this.grams = grams;
    }

    @Override
    public boolean equals(Object other) {
        if (!(other instanceof Item)) return false;
        Item item = (Item) other;
        return grams == item.grams && name.equals(item.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode() + grams;
    }

    public static void pack(List<Item> hamper, Item item) {
        if (item == null) return;
        hamper.add(item);
    }

    public static int countBetween(int[] votes, int length, int low, int high) {
        int count = 0;
        int width = high - low;
        if (width < 0) {
            return -1;
        }
        for (int at = 0; at < length; at++) {
            int vote = votes[at];
            if (vote >= low && vote <= high) {
                count++;
                width = vote;
            }
        }
        return count;
    }
}
