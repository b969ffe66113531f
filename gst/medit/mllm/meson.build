components += static_library('medit-mllm',
  'endpoint.cpp',
  'event_stream.cpp',
  'http.cpp',
  'http_backend.cpp',
  'model.cpp',
  'predictor.cpp',
  'prompt.cpp',
  'provider.cpp',
  'providers/gemini.cpp',
  'providers/openai.cpp',
  'server_json.cpp',
  dependencies: glib_dep,
  kwargs: component_options)

# Not a component, because libmedit must not link libcurl.
# The meditmllm plugin and the command each link a copy.
curl_backend_lib = static_library('medit-curl-backend',
  'curl/curl_backend.cpp',
  dependencies: [glib_dep, curl_dep],
  kwargs: component_options + {'gnu_symbol_visibility': 'hidden'})
