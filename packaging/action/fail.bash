# Ends the step with an annotation. The escapes keep an input's line break from starting a command of its own.
fail() {
  local message=${1//%/%25}
  message=${message//$'\r'/%0D}
  echo "::error title=specrun::${message//$'\n'/%0A}"
  exit 2
}
