package hamper;

public class Shop {
    public static Item jam() {
        return new Item("jam", 300);
    }
}
