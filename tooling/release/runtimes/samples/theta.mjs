import { ThetaSketch } from "@pds/theta";

export function thetaSamples(items, hasher) {
  const [most, some, few] = [items.slice(100), items.slice(0, 3000), items.slice(90, 120)].map((part) => {
    const sketch = new ThetaSketch({ precision: 10, hasher });
    sketch.addAll(part);
    return ThetaSketch.fromJSON(sketch.toJSON(), { hasher });
  });
  const answers = [
    few,
    ThetaSketch.union([most, some]),
    ThetaSketch.intersection([most, some]),
    ThetaSketch.difference(some, most),
  ];
  return answers.flatMap((sketch) => [sketch.toBytes(), sketch.count(), sketch.bounds()]);
}
