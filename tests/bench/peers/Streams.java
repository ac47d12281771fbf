import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Single;
import io.reactivex.rxjava3.functions.Consumer;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.LongSupplier;

/**
 * Streams SECONDS ROW...: the rows of ../streams.c, in RxJava. It warms every row up, measures each
 * in turn, and prints one line of JSON. One row makes a fresh JVM, and all of them a well-used one.
 */
public final class Streams {
    static final int ITEMS = 1_000_000;
    static final long SUM_OF_ITEMS = (long) ITEMS * (ITEMS - 1) / 2;

    record Row(LongSupplier run, long total) {}

    static final class Total implements Consumer<Number> {
        long sum;

        @Override
        public void accept(Number item) {
            sum += item.longValue();
        }
    }

    static Flowable<Integer> integers() {
        return Flowable.range(0, ITEMS);
    }

    /** For a stream that runs to its end inside subscribe(). */
    static long totalOf(Flowable<? extends Number> items) {
        Total total = new Total();
        items.subscribe(total);
        return total.sum;
    }

    static long summed(Flowable<Integer> items) {
        return items.reduce(0L, (total, x) -> total + x).blockingGet();
    }

    static long chain() {
        return summed(integers().map(x -> x + 1).filter(x -> x % 2 == 0).map(x -> x * 2));
    }

    static long flatMap() {
        return totalOf(integers().flatMap(x -> Flowable.range(x, 2)));
    }

    static long concatMap() {
        return totalOf(integers().concatMap(x -> Flowable.range(x, 2)));
    }

    static long zip() {
        return totalOf(Flowable.zip(integers(), integers(), Integer::sum));
    }

    static long groupBy() {
        return totalOf(integers().groupBy(x -> x & 15).flatMapSingle(Flowable::count));
    }

    static long buffer() {
        return totalOf(integers().buffer(64).map(List::size));
    }

    /** subscribeOn keeps the source on one thread: without it, the other would make the items. */
    static long threads() {
        return summed(
                integers().subscribeOn(Schedulers.single()).observeOn(Schedulers.computation()));
    }

    static long build() {
        Total total = new Total();
        for (int i = 0; i < ITEMS; i++) {
            Single.just(i).map(x -> x + 1).flatMap(Single::just).map(x -> x * 2).subscribe(total);
        }
        return total.sum;
    }

    static final Map<String, Row> ROWS =
            Map.of(
                    "chain", new Row(Streams::chain, (ITEMS / 2 + 1L) * ITEMS),
                    "flat_map", new Row(Streams::flatMap, 2 * SUM_OF_ITEMS + ITEMS),
                    "concat_map", new Row(Streams::concatMap, 2 * SUM_OF_ITEMS + ITEMS),
                    "zip", new Row(Streams::zip, 2 * SUM_OF_ITEMS),
                    "group_by", new Row(Streams::groupBy, ITEMS),
                    "buffer", new Row(Streams::buffer, ITEMS),
                    "threads", new Row(Streams::threads, SUM_OF_ITEMS),
                    "build", new Row(Streams::build, 2 * (SUM_OF_ITEMS + ITEMS)));

    static long measure(String name, double seconds) {
        Row row = ROWS.get(name);
        long began = System.nanoTime();
        double elapsed = 0, items = 0;
        while (elapsed < seconds) {
            long total = row.run.getAsLong();
            if (total != row.total) {
                throw new IllegalStateException(name + " gave " + total);
            }
            items += ITEMS;
            elapsed = (System.nanoTime() - began) / 1e9;
        }
        return (long) (items / elapsed);
    }

    public static void main(String[] arguments) {
        double seconds = Double.parseDouble(arguments[0]);
        List<String> names = List.of(arguments).subList(1, arguments.length);
        StringJoiner report = new StringJoiner(", ", "{", "}");

        names.forEach(name -> measure(name, 2 * seconds));
        names.forEach(name -> report.add("\"" + name + "\": " + measure(name, seconds)));
        System.out.println(report);
    }
}
