// tests/wasm-real/dart-fmt.mjs, with more programs.
import { hash } from 'node:crypto';
import { format } from '@wasm-fmt/dart_fmt';

let digest = '';
for (let n = 0; n < 5000; n++) {
  const type = 'class P{final int x,y;P(this.x,this.y);int dot(P o)=>x*o.x+y*o.y;}';
  const main = `void main(){for(var i=0;i<${n};i++){print(P(i,2).dot(P(1,i)));}}`;
  digest = hash('sha256', digest + format(type + main, 'a.dart'));
}
console.log(digest);
