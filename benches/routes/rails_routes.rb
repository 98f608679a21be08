# Prints the routes that Rails builds from an application's config/routes.rb, as gold for ../routes.py.
#
#     ruby rails_routes.rb APP_DIR > app.routes.jsonl
#
# The router, the controllers' inheritance and their callbacks are Rails' own. The application is not booted: any other
# constant is a stub, and a macro that Rails lacks does nothing. Each row also has the names of its "guards".

require "json"
require "action_controller"
require "action_dispatch"
require "active_support/all"

ROOT = File.realpath(ARGV.fetch(0))
INITIALIZERS = Dir["#{ROOT}/config/initializers/*.rb"].map { |file| File.read(file) }.join
ACRONYMS = INITIALIZERS.scan(/^[^#\n]*acronym[ (]["'](\w+)/)
ActiveSupport::Inflector.inflections { |inflect| ACRONYMS.flatten.each { |word| inflect.acronym(word) } }
TEMPLATES = %w[html.erb html.haml html.slim json.jbuilder turbo_stream.erb].freeze

# Stands for a class, a module, a constraint or a Rack application.
module Stub
  def method_missing(name, *) = name.end_with?("?") ? true : stub
  def stub = Module.new.extend(Stub)
  # A gem's controller has a plural name, and its modules for controllers have none.
  def const_missing(name) = name.end_with?("sController") ? Class.new(ApplicationController) : stub
  def call(_) = nil
  def matches?(_) = true
  def to_ary = []
  def to_a = []
  def to_hash = {}
  def to_str = ""
  def to_proc = proc {}
  def coerce(other) = [other, 1]
  def new(*) = stub
  def routes = ROUTES
end

module Autoload
  FOLDERS = %w[app/controllers app/controllers/concerns].map { |folder| "#{ROOT}/#{folder}" }

  def const_missing(wanted)
    outer = self == Object ? [] : name.to_s.split("::")
    outer.size.downto(0) do |depth|
      owner = outer.take(depth).reduce(Object) { |parent, part| parent.const_get(part, false) }
      return owner.const_get(wanted, false) if owner.const_defined?(wanted, false)

      paths = FOLDERS.map { |folder| "#{folder}/#{[*outer.take(depth), wanted].join('::').underscore}" }
      file = paths.find { |path| File.file?("#{path}.rb") }
      return owner.const_get(wanted, false) if file && require("#{file}.rb")
      return owner.const_set(wanted, Module.new) if paths.any? { |path| File.directory?(path) }
    end
    Module.new.extend(Stub)
  end
end

ROUTES = ActionDispatch::Routing::RouteSet.new
ROUTES.draw_paths << Pathname("#{ROOT}/config/routes")
Object.send(:remove_const, :Rails) if defined?(Rails)
Rails = Module.new.extend(Stub)
def Rails.root = Pathname(ROOT)

class ActionDispatch::Routing::Mapper
  def method_missing(*) = (yield if block_given?)
  def mount(*) = nil
end

[ActionController::Base, ActionController::API].each do |base|
  %i[method_missing helper rescue_from layout protect_from_forgery].each do |name|
    base.define_singleton_method(name) { |*| }
  end
  %i[skip_before_action skip_around_action skip_after_action].each do |skip|
    base.define_singleton_method(skip) { |*names, **options| super(*names, **options, raise: false) }
  end
end
Module.prepend(Autoload)

def require(name)
  super
rescue LoadError
  false
end

# As lodemap names what is defined at a line: by the last two segments of each class and module around it.
def id_of(file, line, name)
  lines = File.readlines(file).take(line)
  depth = lines.last[/^ */].size + (name ? 0 : 1)
  around = lines.reverse.filter_map do |text|
    next unless text =~ /^( *)(?:class|module) ([\w:]+)/ && $1.size < depth

    depth = $1.size
    $2.split("::").last(2).join(".")
  end
  "#{file.delete_prefix("#{ROOT}/")}::#{[*around.reverse, *name].join('.')}"
end

def handler_of(controller, action)
  method = controller.instance_method(action) if controller.method_defined?(action)
  file, line = method&.source_location
  return id_of(file, line, method.original_name) if file&.start_with?(ROOT)

  templates = TEMPLATES.map { |ending| "app/views/#{controller.controller_path}/#{action}.#{ending}" }
  templates.find { |path| File.file?("#{ROOT}/#{path}") } || id_of(*Object.const_source_location(controller.name), nil)
end

# A condition that is not `only` or `except` counts as met.
def guards_of(controller, action)
  request = Struct.new(:action_name).new(action)
  is_filter = ->(condition) { condition.is_a?(Proc) && condition.source_location[0].include?("abstract_controller") }
  callbacks = controller._process_action_callbacks.select do |callback|
    wanted, unwanted = %i[@if @unless].map { |list| callback.instance_variable_get(list).select(&is_filter) }
    callback.kind != :after && wanted.all? { |test| test.call(request) } && unwanted.none? { |test| test.call(request) }
  end
  names = callbacks.map(&:raw_filter).grep(Symbol)
  names.select { |name| (controller.instance_method(name).source_location[0].start_with?(ROOT) rescue false) }
end

# With and without each optional part.
def variants(path)
  group = path.match(/\(([^()]*)\)/) or return [path]
  [group[1], ""].flat_map { |part| variants(group.pre_match + part + group.post_match) }.uniq
end

load "#{ROOT}/config/routes.rb"
ROUTES.routes.each do |route|
  name, action = route.defaults.values_at(:controller, :action)
  next unless name && action && File.file?("#{ROOT}/app/controllers/#{name}_controller.rb")

  begin
    controller = "#{name}_controller".camelize.split("::").reduce(Object) { |outer, part| outer.const_get(part, false) }
    row = { handler: handler_of(controller, action.to_s), guards: guards_of(controller, action.to_s) }
  rescue StandardError, ScriptError => e
    abort "#{name}_controller.rb does not load: #{e.message.lines.first} #{e.backtrace.grep(/^#{ROOT}/).first}"
  end
  variants(route.path.spec.to_s.sub("(.:format)", "")).each do |path|
    pattern = "/#{path}".gsub(/[:*](\w+)/, '{\1}').squeeze("/").sub(%r{(.)/$}, '\1')
    (route.verb.empty? ? [nil] : route.verb.split("|")).each { |method| puts({ method:, pattern:, **row }.to_json) }
  end
end
