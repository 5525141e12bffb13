# Makes `program` load its libraries from the relative folder `libraries`, and from no other.
file(RPATH_SET FILE "${program}" NEW_RPATH "$ORIGIN/${libraries}")
