# Usage: sh mirror.sh BLOCK TOP
#
# Prints the path of a copy of BLOCK from which imports resolve as they would from the working folder. The copy stands
# among links to all that this folder holds, and so does each folder above it, up to TOP. Further up, only
# node_modules is linked. Nothing is written outside BLOCK's own folder.
set -e
block=$1 top=$2 mirror=$1.$$ folder=$(pwd -P)
copy=$mirror$folder/${block##*/}
mkdir -p "${copy%/*}"
cp "$block" "$copy"
whole=yes
while :; do
  # ln complains of the one name that is taken, which is the way down to the copy.
  if [ "$whole" ]; then
    ln -s "$folder"/* "$folder"/.[!.]* "$mirror$folder/" 2>/dev/null || :
  elif [ -d "$folder/node_modules" ]; then
    ln -s "$folder/node_modules" "$mirror$folder/" 2>/dev/null || :
  fi
  [ "$folder" ] || break
  case $folder in "$top"/*) ;; *) whole= ;; esac
  folder=${folder%/*}
done
# A block that runs in a temporary folder finds the project's packages too.
ln -s "$SPECRUN_ROOT/node_modules" "$mirror/" 2>/dev/null || :
printf '%s\n' "$copy"
