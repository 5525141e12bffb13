// One call that loads and stores as often as its argument says.
import { exportsOf, wat } from './support.mjs';

exportsOf(wat`
  (memory 1)
  (func (export "churn") (param $left i32) (local $at i32)
    (loop
      (local.set $at (i32.and (local.get $left) (i32.const 0xfffc)))
      (i32.store (local.get $at) (i32.add (i32.load (local.get $at)) (local.get $left)))
      (br_if 0 (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))`).churn(
  process.argv[2],
);
