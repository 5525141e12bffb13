(module
  (func (result i32) i32.const 1 i32.const 2 i32.add)
  (@custom "sourceMappingURL"
    "\5bdata:,{\"sourceRoot\":\"s\",\"sources\":[\"a\"],\"sourcesContent\":[\"x\"],\"mappings\":\"wBAEI,E,CACA;A\"}"))
